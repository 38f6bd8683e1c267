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
    appearance: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CharacterFile {
    name: Option<String>,
    model: Option<String>,
    intro: String,
    appearance: Option<String>,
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
        let is_json = file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
        let parse = if is_json { Self::from_json } else { Self::from_markdown };
        let text = fs::read_to_string(file).map_err(anyhow::Error::from);
        let character = text.and_then(|text| parse(text.trim_start_matches('\u{FEFF}')));
        character.with_context(|| format!("COMPANION_CHARACTER ({})", file.display()))
    }

    /// Describes, for a model that draws, a picture of the character.
    pub fn portrait(&self, activity: Option<&str>, details: &str) -> String {
        let appearance = self.appearance.as_deref().unwrap_or("a boardsport rider");
        let mut lines = vec![format!("A picture of {}, {appearance}.", self.name)];
        lines.extend(activity.map(|activity| format!("What they are doing: {activity}")));
        lines.push(details.to_owned());
        lines.join("\n")
    }

    fn from_markdown(text: &str) -> Result<Self> {
        ensure!(!text.trim().is_empty(), "the file is empty");
        let name = text.lines().find_map(|line| line.strip_prefix("# ")).unwrap_or(NAMELESS);
        Ok(Self {
            name: name.trim().into(),
            model: None,
            persona: text.trim().into(),
            appearance: None,
        })
    }

    fn from_json(text: &str) -> Result<Self> {
        let file: CharacterFile =
            serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text))?;
        let mut examples = Vec::new();
        for example in &file.message_examples {
            let text = example_text(example);
            examples.push(text.context("each of messageExamples needs `user` and a reply")?);
        }
        let ToolGuidance { intro, routes, rules } = file.tool_guidance;
        let sections = [
            file.intro,
            section("How you talk", &file.voice),
            section("Examples of your voice, which did not really happen", &examples),
            section("Who you are", &file.identity_notes),
            section("What you know", &file.knows),
            intro,
            section("Which tool to use", &routes),
            section("Rules for tools", &rules),
            section("What you do not do", &file.dont),
            section("Your laugh", file.laugh.as_slice()),
            section("Your vibe", file.vibe.as_slice()),
        ];
        let sections: Vec<_> = sections.into_iter().filter(|text| !text.is_empty()).collect();
        let name = file.name.unwrap_or(NAMELESS.into());
        Ok(Self {
            name,
            model: file.model,
            persona: sections.join("\n\n"),
            appearance: file.appearance,
        })
    }
}

/// The reply is under `assistant` or under the character's name, which the file may not state.
fn example_text(example: &Map<String, Value>) -> Option<String> {
    let other = || example.iter().find(|(key, _)| *key != "user").map(|(_, reply)| reply);
    let reply = example.get("assistant").or_else(other)?.as_str()?;
    let message = example.get("user")?.as_str()?;
    Some(format!("Rider: {message}\n  You: {reply}"))
}

fn section(title: &str, items: &[String]) -> String {
    if items.is_empty() { String::new() } else { format!("{title}:\n- {}", items.join("\n- ")) }
}
