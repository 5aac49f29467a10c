//! What an input asks for when names are given out, and the answers that it can get.

use std::fmt;
use std::path::PathBuf;

use super::scan::SourceFile;
use crate::base::error::Error;
use crate::base::geometry::Size;
use crate::base::warning::Warning;
use crate::batch::records::file_fingerprint::FileStat;

/// An input that wants a name for one of its outputs.
pub(super) struct Candidate<'a> {
    pub source: &'a SourceFile,
    /// Relative to the output folder.
    pub wanted: PathBuf,
    /// False for an input that is another shard's, still growing, or unreadable. It gets no name in
    /// this run, but its source is protected, and its name is not given out as a numbered one.
    pub is_active: bool,
    /// When the picture was taken, or empty if it does not say. `None` if it has not been read.
    pub captured: Option<String>,
    pub output_size: Size,
    pub recipe_fingerprint: u32,
    /// Whether adding an input can change the name that it wants.
    pub is_numbered: bool,
}

pub(super) enum Assignment {
    /// The candidate has no name, because it is not active or its turn has not come.
    Unassigned,
    Write {
        name: PathBuf,
        /// The file that has the name now, and may be replaced.
        replaces: Option<FileStat>,
        warning: Option<Warning>,
    },
    /// An earlier run's output is up to date.
    Unchanged {
        name: PathBuf,
    },
    Blocked(Obstacle),
    /// The disk would not say what has the name.
    Failed(Error),
}

/// Why a candidate cannot have the name that it wants.
pub(super) enum Obstacle {
    /// The name belongs to this other input of the batch.
    OtherInput(PathBuf),
    /// The file is an output of this source, which is not in the batch.
    AbsentSource(PathBuf),
    /// The file is an output of another picture, which once had this path.
    EarlierPicture(PathBuf),
    EditedOutput,
    ForeignFile,
    NotAFile,
    Source,
    /// The folder of tiles that goes with the name holds a source.
    SourceAmongTiles,
}

impl Obstacle {
    /// Whether the user's choice to overwrite clears it.
    pub fn can_be_overwritten(&self) -> bool {
        match self {
            Self::AbsentSource(_) | Self::EarlierPicture(_) | Self::EditedOutput | Self::ForeignFile => true,
            Self::OtherInput(_) | Self::NotAFile | Self::Source | Self::SourceAmongTiles => false,
        }
    }
}

/// Completes a sentence whose subject is the name.
impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::OtherInput(input) => write!(f, "is also the output of {}", input.display()),
            Self::AbsentSource(source) => write!(f, "was made from {}", source.display()),
            Self::EarlierPicture(source) => {
                write!(f, "was made from an earlier picture named {}", source.display())
            }
            Self::SourceAmongTiles => f.write_str("has one of the sources in its folder of tiles"),
            Self::EditedOutput => f.write_str("was changed after the batch wrote it"),
            Self::ForeignFile => f.write_str("is taken by a file that this batch did not write"),
            Self::NotAFile => f.write_str("is taken by something that is not a file"),
            Self::Source => f.write_str("is one of the sources, which are never replaced"),
        }
    }
}
