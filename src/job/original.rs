//! Keeps an output from taking the place of more than it holds.

use std::path::Path;

use crate::base::error::{Error, Kind, Result};
use crate::base::warning::{Topic, Warning};
use crate::codec::{Format, Picture};

/// Fails if the input lies in a folder that the output would replace.
pub(super) fn check_outside_folder(picture: &Picture, output: &Path, format: &Format) -> Result<()> {
    if let Some(folder) = format.side_folder(output).filter(|folder| folder.is_dir())
        && let Ok(input) = picture.path.canonicalize()
        && input.ancestors().skip(1).any(|above| same_file::is_same_file(above, &folder).unwrap_or(false))
    {
        return Err(refusal("this folder holds the input").in_file(&folder));
    }
    Ok(())
}

/// Fails if the output is the input, and would lack part of it. What a step or a setting asks for,
/// such as a crop or a lower depth, is no loss. `output_losses` are what the format cannot hold.
pub(super) fn check_nothing_lost(
    picture: &Picture,
    is_book: bool,
    output: &Path,
    output_losses: &[Warning],
) -> Result<()> {
    let is_loss =
        |warning: &&Warning| matches!(warning.topic, Topic::PartLeftOut | Topic::Converted | Topic::Damage);
    let loss = if picture.pages > 1 && !is_book {
        format!("only one of its {} pages would be kept", picture.pages)
    } else if let Some(warning) = picture.warnings.iter().find(is_loss).or(output_losses.first()) {
        warning.text.clone()
    } else if !picture.format.can_write() {
        // Its reader takes one picture, and need not have met all else that the file holds.
        format!("it is a {} file, which cannot be written", picture.format.name)
    } else {
        return Ok(());
    };
    refuse_if_input(picture, output, &loss)
}

/// The same for what shows only once the pixels have been decoded.
pub(super) fn check_decoded_whole(picture: &Picture, output: &Path) -> Result<()> {
    match picture.decoding_warnings().first() {
        Some(warning) => refuse_if_input(picture, output, &warning.text),
        None => Ok(()),
    }
}

fn refuse_if_input(picture: &Picture, output: &Path, loss: &str) -> Result<()> {
    if !picture.is_at(output) {
        return Ok(());
    }
    Err(refusal(&format!("this is the input, and part of it would be lost ({loss})")).in_file(output))
}

fn refusal(reason: &str) -> Error {
    Error::new(Kind::NameTaken, format!("{reason}, so it is not replaced; choose another name"))
}
