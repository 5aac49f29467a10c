//! `tilewright generate`: the man page and shell completions, from the same definitions as `--help`.

use clap::{Command, ValueEnum};
use clap_complete::Shell;
use clap_mangen::Man;

use crate::base::error::Result;
use crate::cli::output::print;

#[derive(Clone, Copy, ValueEnum)]
pub(in crate::cli) enum Artifact {
    Man,
    Bash,
    Zsh,
    Fish,
    Powershell,
}

pub(in crate::cli) fn run(what: Artifact, mut command: Command) -> Result<()> {
    let mut text = Vec::new();
    let shell = match what {
        Artifact::Man => return print::line(&man_page(command)?),
        Artifact::Bash => Shell::Bash,
        Artifact::Zsh => Shell::Zsh,
        Artifact::Fish => Shell::Fish,
        Artifact::Powershell => Shell::PowerShell,
    };
    clap_complete::generate(shell, &mut command, "tilewright", &mut text);
    print::line(&String::from_utf8_lossy(&text))
}

/// One page, with a section for each command.
fn man_page(command: Command) -> Result<String> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let top = Man::new(command.clone());
    let mut page = Vec::new();
    top.render_title(&mut page)?;
    top.render_name_section(&mut page)?;
    top.render_synopsis_section(&mut page)?;
    let mut page = String::from_utf8_lossy(&page).into_owned();
    for subcommand in command.get_subcommands() {
        let man = Man::new(subcommand.clone());
        let mut section = Vec::new();
        man.render_description_section(&mut section)?;
        man.render_synopsis_section(&mut section)?;
        man.render_options_section(&mut section)?;
        let section = String::from_utf8_lossy(&section).replace(".SH", ".SS");
        page += &format!(".SH \"TILEWRIGHT {}\"\n{section}", subcommand.get_name().to_uppercase());
    }
    Ok(page)
}
