//! The companion's own tools, with which the model chooses the form of its reply.
//!
//! None of them sends anything. Each adds to the turn, and what it adds leaves through the outbox
//! with the words. None takes an address or a path, so the model cannot have one fetched.

use anyhow::Result;
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use strum::{EnumIter, EnumString, IntoEnumIterator, IntoStaticStr};

use super::{Responder, TurnContext};
use crate::companion::{
    live_event::LiveEvent,
    media::{MAX_FILE_BYTES, MediaFile, plain_name},
    message::{FileHandle, MapPin, ReplyPart, has_transcript},
    model::tokens,
    servers::{
        Toolbox,
        service::{CSV_URI, LISTS_TOOL},
    },
    threads::CallStep,
};

const MAX_ATTACHMENTS: usize = 6;
const MAX_LABEL_TOKENS: usize = 50;
const MAX_DESCRIPTION_TOKENS: usize = 250;
const ATTACHED: &str = r#"{"attached":"It goes with the reply that you write next."}"#;

#[derive(Clone, Copy, PartialEq, EnumIter, EnumString, IntoStaticStr)]
enum ReplyTool {
    #[strum(serialize = "send_voice_note")]
    VoiceNote,
    #[strum(serialize = "send_picture")]
    Picture,
    #[strum(serialize = "send_map_pin")]
    Pin,
    #[strum(serialize = "send_file")]
    File,
    #[strum(serialize = "send_tricks_csv")]
    TricksCsv,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PictureArguments {
    description: String,
    shows_you: Option<bool>,
}

#[derive(Deserialize)]
struct FileArguments {
    name: Option<String>,
}

enum ReplyToolError {
    /// The model is told this, and goes on without the attachment.
    Refused(String),
    Store(anyhow::Error),
}

impl From<anyhow::Error> for ReplyToolError {
    fn from(error: anyhow::Error) -> Self {
        Self::Store(error)
    }
}

fn refusal<T>(reason: impl Into<String>) -> Result<T, ReplyToolError> {
    Err(ReplyToolError::Refused(reason.into()))
}

impl ReplyTool {
    fn is_possible(self, context: TurnContext<'_>) -> bool {
        let (senses, media) = (&context.companion.senses, context.limits.media);
        match self {
            Self::VoiceNote => senses.speaking.is_some() && media.voice_note_bytes.is_some(),
            Self::Picture => senses.drawing.is_some() && media.picture_bytes.is_some(),
            Self::Pin => media.sends_pins,
            // The service's own tools return no files.
            Self::File => media.file_bytes.is_some() && !context.servers.outside.is_empty(),
            Self::TricksCsv => media.file_bytes.is_some(),
        }
    }

    fn definition(self) -> Tool {
        let (text, number) = (json!({ "type": "string" }), json!({ "type": "number" }));
        let (description, properties, required) = match self {
            Self::VoiceNote => (
                "Have your reply spoken as a voice note too. Call this, then write the reply.",
                json!({}),
                json!([]),
            ),
            Self::Picture => (
                "Draw a picture and send it. Set shows_you for one of yourself, doing what you are \
                 doing now.",
                json!({ "description": text, "shows_you": { "type": "boolean" } }),
                json!(["description"]),
            ),
            Self::Pin => (
                "Send a spot as a map pin. Take its coordinates from a tool's result.",
                json!({ "latitude": number, "longitude": number, "name": text, "address": text }),
                json!(["latitude", "longitude"]),
            ),
            Self::File => (
                "Send a file as an attachment. First have another tool return it, such as one that \
                 reads media files.",
                json!({ "name": text }),
                json!(["name"]),
            ),
            Self::TricksCsv => (
                "Export all the rider's tricks, and send them as a CSV file for a spreadsheet.",
                json!({}),
                json!([]),
            ),
        };
        host_tool(self.into(), description, properties, required)
    }
}

pub(super) fn host_tool(
    name: &'static str,
    description: &'static str,
    properties: Value,
    required: Value,
) -> Tool {
    let mut schema = JsonObject::new();
    schema.insert("type".into(), "object".into());
    schema.insert("properties".into(), properties);
    schema.insert("required".into(), required);
    Tool::new(name, description, schema).annotate(ToolAnnotations::new().read_only(true))
}

impl Responder<'_> {
    /// Adds the tools that this channel and these settings can carry out.
    pub(super) fn offer_reply_tools(&self, toolbox: &mut Toolbox<'_>) {
        for tool in ReplyTool::iter() {
            // The service gives the export to whoever may read the lists.
            let is_allowed = tool != ReplyTool::TricksCsv || toolbox.find(LISTS_TOOL).is_some();
            if is_allowed && tool.is_possible(self.context) {
                toolbox.add_host_tool(tool.definition());
            }
        }
    }

    /// Returns what the model is to be told.
    pub(super) async fn run_reply_tool(
        &mut self,
        step: &CallStep,
        arguments: JsonObject,
    ) -> Result<String> {
        let outcome = match step.call.name.parse() {
            Ok(ReplyTool::VoiceNote) => self.ask_for_voice(step).await,
            _ if self.turn.progress.attachments.len() >= MAX_ATTACHMENTS => {
                refusal(format!("A reply takes at most {MAX_ATTACHMENTS} attachments."))
            }
            Ok(ReplyTool::Picture) => self.attach_picture(step, arguments).await,
            Ok(ReplyTool::Pin) => self.attach_pin(arguments),
            Ok(ReplyTool::File) => self.attach_file(arguments),
            Ok(ReplyTool::TricksCsv) => self.attach_tricks_csv().await,
            Err(_) => refusal("There is no such tool."),
        };
        match outcome {
            Ok(()) => Ok(ATTACHED.to_owned()),
            Err(ReplyToolError::Refused(reason)) => Ok(json!({ "error": reason }).to_string()),
            Err(ReplyToolError::Store(error)) => Err(error),
        }
    }

    /// Keeps the files that a tool returned for as long as the turn, and says how to send them.
    pub(super) async fn keep_returned_files(
        &mut self,
        step: &CallStep,
        files: Vec<MediaFile>,
    ) -> Result<String> {
        let mut advice = String::new();
        if !ReplyTool::File.is_possible(self.context) {
            return Ok(advice);
        }
        for (place, mut file) in files.into_iter().enumerate() {
            let kept = &self.turn.progress.returned_files;
            if kept.len() >= MAX_ATTACHMENTS {
                advice += "\n[No more files can be sent with this reply.]";
                break;
            }
            if let Err(reason) = check_size(&file, self.context.limits.media.file_bytes) {
                advice += &format!("\n[{reason}]");
                continue;
            }
            if kept.iter().any(|other| other.name == file.name) {
                file.name = format!("{}-{}", kept.len() + 1, file.name);
            }
            advice +=
                &format!("\n[To give it to the rider, call send_file with {}.]", json!(file.name));
            let handle =
                self.context.lease.store_file(format!("{}-{place}", step.key), file).await?;
            self.turn.progress.returned_files.push(handle);
        }
        Ok(advice)
    }

    async fn ask_for_voice(&mut self, step: &CallStep) -> Result<(), ReplyToolError> {
        if !self.turn.progress.asked_for_voice && !has_transcript(&self.turn.parts) {
            self.spend_allowance(step).await?;
            self.turn.progress.asked_for_voice = true;
        }
        Ok(())
    }

    async fn attach_picture(
        &mut self,
        step: &CallStep,
        arguments: JsonObject,
    ) -> Result<(), ReplyToolError> {
        let TurnContext { companion, lease, limits, show, span, .. } = self.context;
        let Some(drawing) = &companion.senses.drawing else { return refusal("You cannot draw.") };
        let PictureArguments { mut description, shows_you } = parse(arguments)?;
        if shows_you == Some(true) || description.trim().is_empty() {
            let activity = self.read_activity().await;
            description = companion.character.portrait(activity.as_str(), &description);
        }

        self.spend_allowance(step).await?;
        show(LiveEvent::Tool(&step.call.name));
        let picture = match drawing.draw(&description, span).await {
            Ok(picture) => picture,
            Err(error) => {
                show(error.warning());
                return refusal("The picture could not be drawn. Say so, and answer in words.");
            }
        };
        check_size(&picture, limits.media.picture_bytes).or_else(refusal)?;
        let handle = lease.store_file(step.key.clone(), picture).await?;
        let description = Some(tokens::truncate(&description, MAX_DESCRIPTION_TOKENS));
        self.attach(ReplyPart::Picture(FileHandle { description, ..handle }));
        Ok(())
    }

    fn attach_pin(&mut self, arguments: JsonObject) -> Result<(), ReplyToolError> {
        let pin: MapPin = parse(arguments)?;
        if pin.latitude.abs() > 90.0 || pin.longitude.abs() > 180.0 {
            return refusal("latitude must be within ±90, and longitude within ±180.");
        }
        let label = |text: Option<String>| {
            Some(tokens::truncate(text?.trim(), MAX_LABEL_TOKENS)).filter(|text| !text.is_empty())
        };
        let (name, address) = (label(pin.name), label(pin.address));
        self.attach(ReplyPart::Pin(MapPin { name, address, ..pin }));
        Ok(())
    }

    fn attach_file(&mut self, arguments: JsonObject) -> Result<(), ReplyToolError> {
        let FileArguments { name } = parse(arguments)?;
        // A model often gives the path that it read the file by.
        let name = plain_name(&name.unwrap_or_default());
        let files = &self.turn.progress.returned_files;
        let Some(file) = files.iter().rfind(|file| name.is_empty() || file.name == name) else {
            let names: Vec<&str> = files.iter().map(|file| file.name.as_str()).collect();
            return refusal(format!(
                "No tool has returned that file since the rider's message. Those returned: {}",
                json!(names)
            ));
        };
        self.attach(ReplyPart::File(file.clone()));
        Ok(())
    }

    async fn attach_tricks_csv(&mut self) -> Result<(), ReplyToolError> {
        let TurnContext { servers, lease, limits, span, .. } = self.context;
        let file = match servers.service.read_file(CSV_URI, span).await {
            Ok(file) => file,
            Err(error) => return refusal(format!("The export failed: {error}")),
        };
        check_size(&file, limits.media.file_bytes).or_else(refusal)?;
        // The key is the turn's, so a second export takes the place of the first.
        let handle = lease.store_file(format!("{}-csv", self.turn.key), file).await?;
        self.attach(ReplyPart::File(handle));
        Ok(())
    }

    pub(super) fn attach(&mut self, part: ReplyPart) {
        if !self.turn.progress.attachments.contains(&part) {
            self.turn.progress.attachments.push(part);
        }
    }

    /// What another model makes at the model's wish counts as one more message.
    async fn spend_allowance(&self, step: &CallStep) -> Result<(), ReplyToolError> {
        match self.context.lease.spend(&step.key, self.context.allowance).await? {
            Some(_) => {
                refusal("Today's allowance has no room for that. Say so, and answer in words.")
            }
            None => Ok(()),
        }
    }
}

fn parse<T: DeserializeOwned>(arguments: JsonObject) -> Result<T, ReplyToolError> {
    serde_path_to_error::deserialize(Value::Object(arguments))
        .or_else(|error| refusal(format!("The arguments are wrong: {error}")))
}

fn check_size(file: &MediaFile, channels_limit: Option<usize>) -> Result<(), String> {
    let max_bytes = channels_limit.unwrap_or(0).min(MAX_FILE_BYTES);
    match file.bytes.len() {
        0 => Err("It is empty, and cannot be sent.".to_owned()),
        bytes if bytes > max_bytes => {
            Err(format!("It is too large to send: the limit here is {max_bytes} bytes."))
        }
        _ => Ok(()),
    }
}
