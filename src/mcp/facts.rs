//! A rider's facts and cautions, as tools, resources and prompts show them.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::reply_size::{ByteBudget, clip_text};
use crate::{
    domain::{Day, FactKind, limits::FACT_CHARS},
    rider::memory::{Caution, Fact},
};

/// This holds about 40 cautions of the usual length, and leaves a reply most of its room.
const CAUTIONS_BYTES: usize = 6_000;
/// Any fact that we saved fits. The app's may be of any length.
const CAUTION_TEXT_BYTES: usize = FACT_CHARS * char::MAX_LEN_UTF8;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FactView {
    id: String,
    text: String,
    /// Absent if the app saved it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    saved_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<FactKind>,
    /// The last day on which it holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    until: Option<Day>,
    /// That day has passed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    ended: bool,
}

impl FactView {
    pub fn new(fact: Fact, ended: bool) -> Self {
        let Fact { id, text, details } = fact;
        Self {
            id,
            text,
            saved_at: details.saved_at,
            kind: details.kind,
            until: details.until,
            ended,
        }
    }
}

/// The fields with which a reply gives the rider's cautions.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CautionsView {
    /// The rider's current injuries. Advice must mind them.
    cautions: Vec<FactView>,
    /// How many more did not fit.
    #[serde(skip_serializing_if = "Option::is_none")]
    more_cautions: Option<usize>,
}

impl CautionsView {
    pub fn new(all: &[Caution]) -> Self {
        let mut budget = ByteBudget::new(CAUTIONS_BYTES);
        let mut cautions = Vec::new();
        for caution in all {
            let mut view = FactView::new(caution.fact.clone(), false);
            clip_text(&mut view.text, CAUTION_TEXT_BYTES);
            if !budget.try_add(&view) {
                break;
            }
            cautions.push(view);
        }
        let left_out = all.len() - cautions.len();
        Self { cautions, more_cautions: (left_out > 0).then_some(left_out) }
    }

    /// For a reply that is JSON already.
    pub fn add_to(&self, reply: &mut Value) {
        if let (Some(fields), Value::Object(own)) = (reply.as_object_mut(), json!(self)) {
            fields.extend(own);
        }
    }

    pub fn remove_from(reply: &mut Value) {
        if let Some(fields) = reply.as_object_mut() {
            fields.shift_remove("cautions");
            fields.shift_remove("moreCautions");
        }
    }
}
