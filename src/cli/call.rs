//! `call`: one tool call from the shell.

use std::{io::Write, process::ExitCode};

use anyhow::{Context, Result};
use clap::Args;
use rmcp::model::{CallToolRequestParams, JsonObject};
use serde_json::Value;

use crate::client::Endpoint;

#[derive(Args)]
pub struct Call {
    /// Without one, the tools are listed
    tool: Option<String>,
    /// The arguments as a JSON object, or - to read them from standard input
    #[arg(default_value = "{}")]
    json: String,
    /// The rider, for a server in header mode
    #[arg(long)]
    user: Option<String>,
    #[command(flatten)]
    endpoint: Endpoint,
}

impl Call {
    /// Fails if the tool does, after printing its error.
    pub async fn run(self) -> Result<ExitCode> {
        let json =
            if self.json == "-" { std::io::read_to_string(std::io::stdin())? } else { self.json };
        let arguments: JsonObject = serde_json::from_str(&json)
            .context(r#"the arguments must be a JSON object, such as '{"query": "burnside"}'"#)?;
        let client = self.endpoint.connect(self.user.as_deref()).await?;
        let Some(tool) = self.tool else {
            let line = |tool: &rmcp::model::Tool| {
                format!("{:<28}{}", tool.name, tool.title.as_deref().unwrap_or_default())
            };
            print(&client.list_all_tools().await?.iter().map(line).collect::<Vec<_>>().join("\n"));
            return Ok(ExitCode::SUCCESS);
        };
        let result =
            client.call_tool(CallToolRequestParams::new(tool).with_arguments(arguments)).await?;
        let text = result
            .content
            .first()
            .and_then(|block| block.as_text())
            .context("the result has no text")?;
        print(
            &serde_json::from_str::<Value>(&text.text)
                .map_or(text.text.clone(), |json| format!("{json:#}")),
        );
        Ok(if result.is_error == Some(true) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

/// A reader such as `head` may leave early, and that is no error.
fn print(text: &str) {
    let _ = writeln!(std::io::stdout(), "{text}");
}
