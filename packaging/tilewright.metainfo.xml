<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.tilewright.Tilewright</id>
  <name>Tilewright</name>
  <summary>Edit pictures that are too big for other editors</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>(MIT OR Apache-2.0) AND LGPL-2.1-only</project_license>
  <description>
    <p>
      Tilewright edits gigapixel panoramas, film and map scans, and slides, with a live preview and in
      memory that does not grow with the picture. It uses a graphics card where that is faster.
    </p>
    <ul>
      <li>Develop raw files and film negatives, mask and retouch</li>
      <li>Rate a shoot, paste one edit to many, and export them all</li>
      <li>Keep colour profiles, metadata and map references</li>
    </ul>
  </description>
  <launchable type="desktop-id">tilewright.desktop</launchable>
  <provides>
    <binary>tilewright</binary>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="@VERSION@" date="@DATE@"/>
  </releases>
</component>
