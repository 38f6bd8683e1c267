//! A last question before a large or lasting change.

use std::io::{IsTerminal, stderr, stdin};

use anyhow::{Result, ensure};
use clap::Args;

#[derive(Args)]
pub struct Confirm {
    /// Do not ask first. A script is never asked
    #[arg(long, short)]
    yes: bool,
}

impl Confirm {
    /// Fails unless the person at the terminal says yes, or there is nobody to ask.
    pub fn ask(&self, question: &str) -> Result<()> {
        let is_interactive = stdin().is_terminal() && stderr().is_terminal();
        if self.yes || !is_interactive {
            return Ok(());
        }
        eprint!("{question} [y/N] ");
        let mut answer = String::new();
        stdin().read_line(&mut answer)?;
        let is_yes = matches!(answer.trim().to_lowercase().as_str(), "y" | "yes");
        ensure!(is_yes, "stopped; nothing was changed");
        Ok(())
    }
}
