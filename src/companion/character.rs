//! Who the companion is: TrickBook's character file, or a persona in Markdown.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Map, Value};

const BUILT_IN: &str = include_str!("../../data/character.json");
const NAMELESS: &str = "Companion";

pub struct Character {
    pub name: String,
    pub model: Option<String>,
    /// The start of the system prompt.
    pub persona: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Sheet {
    name: Option<String>,
    model: Option<String>,
    intro: String,
    #[serde(default)]
    voice: Vec<String>,
    #[serde(default)]
    message_examples: Vec<Map<String, Value>>,
    #[serde(default)]
    identity_notes: Vec<String>,
    #[serde(default)]
    knows: Vec<String>,
    #[serde(default)]
    tool_guidance: ToolGuidance,
    #[serde(default)]
    dont: Vec<String>,
    laugh: Option<String>,
    vibe: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ToolGuidance {
    intro: String,
    routes: Vec<String>,
    rules: Vec<String>,
}

impl Character {
    pub fn load(file: Option<&Path>) -> Result<Self> {
        let Some(file) = file else { return Self::from_json(BUILT_IN) };
        let is_json = file.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
        let parse = if is_json { Self::from_json } else { Self::from_markdown };
        let character = fs::read_to_string(file).map_err(Into::into).and_then(|it| parse(&it));
        character.with_context(|| format!("COMPANION_CHARACTER ({})", file.display()))
    }

    fn from_markdown(text: &str) -> Result<Self> {
        ensure!(!text.trim().is_empty(), "the file is empty");
        let name = text.lines().find_map(|line| line.strip_prefix("# ")).unwrap_or(NAMELESS);
        Ok(Self { name: name.trim().into(), model: None, persona: text.trim().into() })
    }

    fn from_json(text: &str) -> Result<Self> {
        let sheet: Sheet =
            serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text))?;
        let examples = sheet.message_examples.iter().map(|example| {
            exchange(example).context("each of messageExamples needs `user` and a reply")
        });
        let examples: Vec<_> = examples.collect::<Result<_>>()?;
        let ToolGuidance { intro, routes, rules } = sheet.tool_guidance;
        let sections = [
            sheet.intro,
            section("How you talk", &sheet.voice),
            section("Examples of your voice, which did not really happen", &examples),
            section("Who you are", &sheet.identity_notes),
            section("What you know", &sheet.knows),
            intro,
            section("Which tool to use", &routes),
            section("Rules for tools", &rules),
            section("What you do not do", &sheet.dont),
            section("Your laugh", sheet.laugh.as_slice()),
            section("Your vibe", sheet.vibe.as_slice()),
        ];
        let sections: Vec<_> = sections.into_iter().filter(|it| !it.is_empty()).collect();
        let name = sheet.name.unwrap_or(NAMELESS.into());
        Ok(Self { name, model: sheet.model, persona: sections.join("\n\n") })
    }
}

/// The reply is under `assistant` or under the character's name, which the file may not state.
fn exchange(example: &Map<String, Value>) -> Option<String> {
    let other = || example.iter().find(|(key, _)| *key != "user").map(|(_, reply)| reply);
    let reply = example.get("assistant").or_else(other)?.as_str()?;
    Some(format!("Rider: {}\n  You: {reply}", example.get("user")?.as_str()?))
}

fn section(title: &str, items: &[String]) -> String {
    if items.is_empty() { String::new() } else { format!("{title}:\n- {}", items.join("\n- ")) }
}
