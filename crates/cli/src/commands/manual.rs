//! Shell completions and the manual page, both made from the definitions of the options.

use crate::terminal;
use anyhow::Result;
use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

pub fn completions(mut command: Command, shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "profscope", &mut script);
    terminal::print_bytes(&script)
}

/// One page for all commands, so that there is only one file to install.
pub fn page(command: Command) -> Result<()> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let (whole, mut page) = (Man::new(command.clone()), Vec::new());
    whole.render_title(&mut page)?;
    whole.render_name_section(&mut page)?;
    whole.render_synopsis_section(&mut page)?;
    whole.render_description_section(&mut page)?;
    for subcommand in command.get_subcommands().filter(|each| !each.is_hide_set()) {
        let (man, mut sections) = (Man::new(subcommand.clone()), Vec::new());
        man.render_synopsis_section(&mut sections)?;
        man.render_description_section(&mut sections)?;
        man.render_options_section(&mut sections)?;
        let heading = format!(
            ".SH \"PROFSCOPE {}\"\n",
            subcommand.get_name().to_uppercase()
        );
        page.extend((heading + &String::from_utf8(sections)?.replace("\n.SH ", "\n.SS ")).bytes());
    }
    terminal::print_bytes(&page)
}
