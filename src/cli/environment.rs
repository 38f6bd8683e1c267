//! Adjusts every flag that can also be set by an environment variable, so that no flag's own
//! definition has to.

use clap::{Arg, ArgAction, Command, builder::BoolishValueParser};

pub fn adjust_flags(command: Command) -> Command {
    command.mut_args(adjust_flag).mut_subcommands(adjust_flags)
}

/// Names the flag's value after its variable, so that help and errors show both:
/// `--port <MCP_PORT>`. clap's own note of the variable is hidden, as it would print a secret.
fn adjust_flag(mut flag: Arg) -> Arg {
    let Some(variable) = flag.get_env().and_then(|name| name.to_str()) else { return flag };
    let variable: &'static str = variable.to_owned().leak();
    if matches!(flag.get_action(), ArgAction::SetTrue) {
        flag = accept_a_value(flag);
    }
    flag.value_name(variable).hide_env(true)
}

/// A variable cannot be bare, so a switch must work both as `--read-only` and `MCP_READ_ONLY=1`.
fn accept_a_value(mut switch: Arg) -> Arg {
    if switch.get_default_values().is_empty() {
        switch = switch.default_value("false");
    }
    switch
        .action(ArgAction::Set)
        .value_parser(BoolishValueParser::new())
        .num_args(0..=1)
        .default_missing_value("true")
        .hide_possible_values(true)
}
