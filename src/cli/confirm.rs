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
    pub fn ask(&self, question: &str) -> Result<()> {
        if !self.yes && stdin().is_terminal() && stderr().is_terminal() {
            eprint!("{question} [y/N] ");
            let answer = stdin().lines().next().transpose()?.unwrap_or_default().to_lowercase();
            ensure!(matches!(answer.trim(), "y" | "yes"), "stopped; nothing was changed");
        }
        Ok(())
    }
}
