//! `tilewright generate`: the man page and shell completions, from the same definitions as `--help`.

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, Command, ValueEnum};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, italic, roman};

use super::filters::{entries, takes};
use crate::base::error::Result;
use crate::cli::output::print;

const STATUSES: [(&str, &str); 4] = [
    ("0", "Done"),
    ("1", "A file failed"),
    ("2", "The command line or the recipe is wrong"),
    ("130", "Cancelled"),
];
const EXAMPLES: [(&str, &str); 4] = [
    (
        "tilewright run pano.tif web.jpg resize:width=8000 sharpen:0.8 --quality 85",
        "A smaller copy for the web",
    ),
    ("tilewright batch roll-12 prints auto-crop negative --format jpg", "Prints of a roll of scanned film"),
    (
        "tilewright batch shoot done --saved-edits --report done.csv",
        "Each picture with its own edit, and a list of checksums",
    ),
    ("tilewright run - - invert --format png < in.tif > out.png", "In a pipe"),
];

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
    // Only here are the steps limited to their names, so that a shell can offer those.
    let names = || {
        PossibleValuesParser::new(
            entries().map(|entry| PossibleValue::new(&*entry.name.leak()).help(entry.summary)),
        )
    };
    for (name, argument) in [("run", "steps"), ("batch", "steps"), ("filters", "filter")] {
        let offer = |arg: Arg| if arg.get_id() == argument { arg.value_parser(names()) } else { arg };
        command = command.mut_subcommand(name, |subcommand| subcommand.mut_args(offer));
    }
    clap_complete::generate(shell, &mut command, "tilewright", &mut text);
    if shell == Shell::Fish {
        // The crate completes no positional argument for this shell.
        let names = Vec::from_iter(entries().map(|entry| entry.name)).join(" ");
        text.extend(
            format!("complete -c tilewright -n '__fish_seen_subcommand_from run batch filters' -a '{names}'")
                .bytes(),
        );
    }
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
    Ok(page + &closing_sections().to_roff())
}

fn closing_sections() -> Roff {
    let mut page = Roff::new();
    page.control("SH", ["FILTERS"]);
    page.text([roman(
        "A step is name, name:value or name:key=value,key=value. A mask's shapes follow their step.",
    )]);
    for entry in entries() {
        page.control("TP", []).text([bold(entry.name)]);
        page.text([roman(format!("{}. For example: {}", entry.summary, entry.example))]);
        for param in entry.params {
            page.control("br", [])
                .text([italic(param.name), roman(format!(": {} ({})", param.help, takes(param)))]);
        }
    }
    for (heading, items) in [("EXIT STATUS", &STATUSES[..]), ("EXAMPLES", &EXAMPLES)] {
        page.control("SH", [heading]);
        for (term, meaning) in items {
            page.control("TP", []).text([bold(*term)]).text([roman(*meaning)]);
        }
    }
    page
}
