//! The settings of the senses, and the rule that a key goes only to its own API.

use std::time::Duration;

use anyhow::{Result, bail};
use clap::{Args, builder::NonEmptyStringValueParser};
use reqwest::header::{AUTHORIZATION, HeaderName};
use url::Url;

use super::{
    Senses,
    drawing::Drawing,
    endpoint::SenseEndpoint,
    hearing::Hearing,
    seeing::{self, Seeing},
    speaking::{Speaking, SpeechApi},
};
use crate::companion::{
    model::{ChatModel, ModelProvider},
    web::parse_url,
};

/// The words of a reply wait for its voice note.
const MAX_SPEAKING_TIME: Duration = Duration::from_secs(60);

#[derive(Args)]
#[command(next_help_heading = "Senses")]
pub struct SenseFlags {
    /// A model that transcribes voice notes [default: none are heard]
    #[arg(long, env = "COMPANION_STT_MODEL", value_parser = NonEmptyStringValueParser::new())]
    stt_model: Option<String>,
    /// Its API [default: the chat model's]
    #[arg(long, env = "COMPANION_STT_URL", value_parser = parse_url)]
    stt_url: Option<Url>,
    /// Its key [default: the chat model's, at the same API]
    #[arg(long, env = "COMPANION_STT_KEY")]
    stt_key: Option<String>,
    /// A model that speaks [default: replies are only written]
    #[arg(long, env = "COMPANION_TTS_MODEL", value_parser = NonEmptyStringValueParser::new())]
    tts_model: Option<String>,
    /// Its API [default: the chat model's]
    #[arg(long, env = "COMPANION_TTS_URL", value_parser = parse_url)]
    tts_url: Option<Url>,
    /// Its key [default: the chat model's, at the same API]
    #[arg(long, env = "COMPANION_TTS_KEY")]
    tts_key: Option<String>,
    /// Its voice
    #[arg(long, env = "COMPANION_TTS_VOICE", default_value = "alloy")]
    tts_voice: String,
    /// A chat model that describes pictures [default: none are seen]
    #[arg(long, env = "COMPANION_VISION_MODEL", value_parser = NonEmptyStringValueParser::new())]
    vision_model: Option<String>,
    /// Its API [default: the chat model's]
    #[arg(long, env = "COMPANION_VISION_URL", value_parser = parse_url)]
    vision_url: Option<Url>,
    /// Its key [default: the chat model's, at the same API]
    #[arg(long, env = "COMPANION_VISION_KEY")]
    vision_key: Option<String>,
    /// A model that draws [default: nothing is drawn]
    #[arg(long, env = "COMPANION_IMAGE_MODEL", value_parser = NonEmptyStringValueParser::new())]
    image_model: Option<String>,
    /// Its API [default: the chat model's]
    #[arg(long, env = "COMPANION_IMAGE_URL", value_parser = parse_url)]
    image_url: Option<Url>,
    /// Its key [default: the chat model's, at the same API]
    #[arg(long, env = "COMPANION_IMAGE_KEY")]
    image_key: Option<String>,
    /// Speak through ElevenLabs, with this key
    #[arg(long, env = "ELEVENLABS_API_KEY")]
    elevenlabs_api_key: Option<String>,
    /// The id of a voice there
    #[arg(long, env = "ELEVENLABS_VOICE_ID")]
    elevenlabs_voice_id: Option<String>,
    /// The model there
    #[arg(long, env = "ELEVENLABS_MODEL", default_value = "eleven_multilingual_v2")]
    elevenlabs_model: String,
    /// ElevenLabs' API, without /v1
    #[arg(long, env = "ELEVENLABS_API_URL", default_value = "https://api.elevenlabs.io", value_parser = parse_url)]
    elevenlabs_api_url: Url,
}

/// Where one sense's model is, with the defaults filled in.
struct SenseModel<'a> {
    name: &'a str,
    url: &'a Url,
    key: Option<&'a str>,
}

impl SenseFlags {
    pub fn senses(&self, chat: &ModelProvider) -> Result<Senses> {
        let timeout = chat.max_silence;
        let stt = SenseModel::resolve(&self.stt_model, &self.stt_url, &self.stt_key, chat);
        let stt = stt.map(|model| model.endpoint("COMPANION_STT", timeout)).transpose()?;
        let image = SenseModel::resolve(&self.image_model, &self.image_url, &self.image_key, chat);
        let image = image.map(|model| model.endpoint("COMPANION_IMAGE", timeout)).transpose()?;
        Ok(Senses {
            hearing: stt.map(|endpoint| Hearing { endpoint }),
            speaking: self.speaking(chat)?,
            seeing: self.seeing(chat)?,
            drawing: image.map(Drawing::new),
        })
    }

    fn speaking(&self, chat: &ModelProvider) -> Result<Option<Speaking>> {
        let timeout = chat.max_silence.min(MAX_SPEAKING_TIME);
        match (&self.elevenlabs_api_key, &self.elevenlabs_voice_id) {
            (Some(key), Some(voice)) => {
                let (url, model) = (&self.elevenlabs_api_url, &self.elevenlabs_model);
                let endpoint = SenseEndpoint::new("ELEVENLABS", url, model, timeout)?
                    .with_key(HeaderName::from_static("xi-api-key"), key.trim())?;
                let voice = voice.trim().to_owned();
                return Ok(Some(Speaking { endpoint, api: SpeechApi::ElevenLabs, voice }));
            }
            (None, Some(_)) => bail!("ELEVENLABS_VOICE_ID needs ELEVENLABS_API_KEY"),
            // The key may be in the environment for another program.
            (Some(_), None) => tracing::warn!("ElevenLabs is not used without ELEVENLABS_VOICE_ID"),
            (None, None) => {}
        }
        let Some(model) = SenseModel::resolve(&self.tts_model, &self.tts_url, &self.tts_key, chat)
        else {
            return Ok(None);
        };
        let endpoint = model.endpoint("COMPANION_TTS", timeout)?;
        Ok(Some(Speaking { endpoint, api: SpeechApi::OpenAi, voice: self.tts_voice.clone() }))
    }

    fn seeing(&self, chat: &ModelProvider) -> Result<Option<Seeing>> {
        let model =
            SenseModel::resolve(&self.vision_model, &self.vision_url, &self.vision_key, chat);
        let Some(SenseModel { name, url, key }) = model else { return Ok(None) };
        let provider = ModelProvider {
            base_url: url.clone(),
            api_key: key.map(String::from),
            max_silence: chat.max_silence,
            context_tokens: None,
            extra_body: Default::default(),
        };
        let Ok(model) = ChatModel::new(&provider, name) else {
            bail!("the key of {}_* is malformed", seeing::SETTINGS);
        };
        Ok(Some(Seeing { model, timeout: chat.max_silence }))
    }
}

impl<'a> SenseModel<'a> {
    /// `None` if the sense is off.
    fn resolve(
        name: &'a Option<String>,
        url: &'a Option<Url>,
        key: &'a Option<String>,
        chat: &'a ModelProvider,
    ) -> Option<Self> {
        let url = url.as_ref().unwrap_or(&chat.base_url);
        let is_chat_api =
            url.as_str().trim_end_matches('/') == chat.base_url.as_str().trim_end_matches('/');
        let chat_key = chat.api_key.as_deref().filter(|_| is_chat_api);
        Some(Self { name: name.as_deref()?, url, key: key.as_deref().or(chat_key) })
    }

    fn endpoint(&self, settings: &'static str, timeout: Duration) -> Result<SenseEndpoint> {
        let endpoint = SenseEndpoint::new(settings, self.url, self.name, timeout)?;
        match self.key {
            Some(key) => endpoint.with_key(AUTHORIZATION, &format!("Bearer {}", key.trim())),
            None => Ok(endpoint),
        }
    }
}
