; Installs for the one user, so it asks for no rights. scripts/windows runs it in a folder that has
; Tilewright/, the icon, and two lists: extensions.nsh and removals.nsh.
Unicode true
Target amd64-unicode
ManifestDPIAware true
RequestExecutionLevel user
; The two programs are nearly the same, and a dictionary this large stores them once.
SetCompressor /SOLID lzma
SetCompressorDictSize 96

!define CLASSES "Software\Classes"
!define TYPE "Tilewright.Picture"
!define WINDOW "$INSTDIR\tilewright-window.exe"
!define UNINSTALL "Software\Microsoft\Windows\CurrentVersion\Uninstall\Tilewright"
!define APP_PATH "Software\Microsoft\Windows\CurrentVersion\App Paths\tilewright.exe"

Name "Tilewright"
BrandingText "Tilewright ${VERSION}"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\Tilewright"
InstallDirRegKey HKCU "${UNINSTALL}" InstallLocation

!include MUI2.nsh
!define MUI_ICON tilewright.ico
!define MUI_UNICON tilewright.ico
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro TellExplorer
  System::Call "shell32::SHChangeNotify(i 0x8000000, i 0, p 0, p 0)"
!macroend

Section
  SetOutPath "$INSTDIR"
  File /r "Tilewright/*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\Tilewright.lnk" "${WINDOW}"
  WriteRegStr HKCU "${APP_PATH}" "" "$INSTDIR\tilewright.exe"
  WriteRegStr HKCU "${UNINSTALL}" DisplayName Tilewright
  WriteRegStr HKCU "${UNINSTALL}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL}" DisplayIcon "${WINDOW}"
  WriteRegStr HKCU "${UNINSTALL}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${UNINSTALL}" UninstallString '"$INSTDIR\uninstall.exe"'

  ; This offers it under "Open with", and takes no type away from another program.
  WriteRegStr HKCU "${CLASSES}\${TYPE}" "" Picture
  WriteRegStr HKCU "${CLASSES}\${TYPE}\DefaultIcon" "" "${WINDOW},0"
  WriteRegStr HKCU "${CLASSES}\${TYPE}\shell\open\command" "" '"${WINDOW}" "%1"'
  !macro Extension NAME
    WriteRegStr HKCU "${CLASSES}\.${NAME}\OpenWithProgids" "${TYPE}" ""
  !macroend
  !include extensions.nsh
  !macroundef Extension
  !insertmacro TellExplorer
SectionEnd

; Only what was installed goes, by name. Edits and settings stay, and so does all else in the folder.
Section Uninstall
  !include removals.nsh
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Tilewright.lnk"
  DeleteRegKey HKCU "${APP_PATH}"
  DeleteRegKey HKCU "${UNINSTALL}"
  DeleteRegKey HKCU "${CLASSES}\${TYPE}"
  !macro Extension NAME
    DeleteRegValue HKCU "${CLASSES}\.${NAME}\OpenWithProgids" "${TYPE}"
  !macroend
  !include extensions.nsh
  !insertmacro TellExplorer
SectionEnd
