//! `call`: one tool call from the shell.

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use rmcp::model::{CallToolRequestParams, JsonObject};
use serde_json::Value;

use super::output::print_line;
use crate::client::{Client, Endpoint};

#[derive(Args)]
pub struct CallCommand {
    /// Without one, the tools are listed
    tool: Option<String>,
    /// The arguments as a JSON object, or - to read them from standard input
    #[arg(default_value = "{}")]
    json: String,
    /// The rider, for a server in header mode or with a service token
    #[arg(long)]
    user: Option<String>,
    #[command(flatten)]
    endpoint: Endpoint,
}

impl CallCommand {
    /// Prints the tool's result or its error. The exit status tells a script which it was.
    pub async fn run(self) -> Result<ExitCode> {
        let arguments = self.arguments()?;
        let client = self.endpoint.connect(self.user.as_deref()).await?;
        let Some(tool) = self.tool else {
            list_tools(&client).await?;
            return Ok(ExitCode::SUCCESS);
        };

        let request = CallToolRequestParams::new(tool).with_arguments(arguments);
        let result = client.call_tool(request).await?;
        let content = result.content.first().and_then(|block| block.as_text());
        let text = &content.context("the result has no text")?.text;
        match serde_json::from_str::<Value>(text) {
            Ok(json) => print_line(&format!("{json:#}")),
            Err(_) => print_line(text),
        }
        Ok(if result.is_error == Some(true) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }

    fn arguments(&self) -> Result<JsonObject> {
        let json = match self.json.as_str() {
            "-" => std::io::read_to_string(std::io::stdin())?,
            json => json.to_owned(),
        };
        serde_json::from_str(&json)
            .context(r#"the arguments must be a JSON object, such as '{"query": "burnside"}'"#)
    }
}

async fn list_tools(client: &Client) -> Result<()> {
    for tool in client.list_all_tools().await? {
        print_line(&format!("{:<28}{}", tool.name, tool.title.unwrap_or_default()));
    }
    Ok(())
}
