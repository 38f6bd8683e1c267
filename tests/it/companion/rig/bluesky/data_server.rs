//! The `com.atproto` methods: logins, and the bot's own records.

use std::collections::HashMap;

use axum::http::HeaderMap;
use jiff::Timestamp;
use unicode_segmentation::UnicodeSegmentation;

use super::{APP_PASSWORD, BOT, Network, POSTS, PROFILES, Refusal};
use crate::support::{Value, json};

const INVALID: Refusal = (400, "InvalidRequest");
const EXPIRED: Refusal = (400, "ExpiredToken");

impl Network {
    pub(super) fn serve_data(
        &mut self,
        method: &str,
        parameters: &HashMap<String, String>,
        headers: &HeaderMap,
        bytes: &[u8],
    ) -> Result<Value, Refusal> {
        let body: Value = serde_json::from_slice(bytes).unwrap_or_default();
        let header = |name| headers.get(name).map_or("", |value| value.to_str().unwrap());
        let token = header("authorization").trim_start_matches("Bearer ").to_owned();
        match method {
            "com.atproto.server.createSession" => {
                self.logins += 1;
                if body != json!({ "identifier": "pivot.test", "password": APP_PASSWORD }) {
                    return Err((401, "AuthenticationRequired"));
                }
                Ok(self.issue_tokens())
            }
            "com.atproto.server.refreshSession" if !bytes.is_empty() => Err(INVALID),
            "com.atproto.server.refreshSession" => {
                let place = self.refresh_tokens.iter().position(|it| *it == token);
                self.refresh_tokens.remove(place.ok_or(EXPIRED)?);
                self.refreshes += 1;
                Ok(self.issue_tokens())
            }
            _ if !self.access_tokens.contains(&token) => Err(EXPIRED),
            "com.atproto.repo.getRecord" => {
                let [repo, collection, key] =
                    ["repo", "collection", "rkey"].map(|it| &parameters[it]);
                let record = self.find(&format!("at://{repo}/{collection}/{key}"));
                let record = record.ok_or((400, "RecordNotFound"))?;
                Ok(json!({ "uri": record.uri(), "cid": record.cid, "value": record.value }))
            }
            "com.atproto.repo.putRecord" => self.put_record(&body),
            "com.atproto.repo.uploadBlob" => {
                self.blobs.push(bytes.to_vec());
                let link = json!({ "$link": (self.blobs.len() - 1).to_string() });
                let (kind, size) = (header("content-type"), bytes.len());
                Ok(
                    json!({ "blob": { "$type": "blob", "ref": link, "mimeType": kind, "size": size } }),
                )
            }
            _ => self.serve_view(method, parameters),
        }
    }

    fn issue_tokens(&mut self) -> Value {
        let count = self.logins + self.refreshes;
        let (access, refresh) =
            (format!("access-secret-{count}"), format!("refresh-secret-{count}"));
        self.access_tokens.push(access.clone());
        self.refresh_tokens.push(refresh.clone());
        json!({ "did": BOT, "handle": "pivot.test", "accessJwt": access, "refreshJwt": refresh })
    }

    fn put_record(&mut self, body: &Value) -> Result<Value, Refusal> {
        let [repo, collection, key] =
            ["repo", "collection", "rkey"].map(|it| body[it].as_str().unwrap());
        let record = &body["record"];
        let is_dated =
            record["createdAt"].as_str().is_some_and(|it| it.parse::<Timestamp>().is_ok());
        let is_valid = match collection {
            PROFILES => key == "self" && is_within(&record["description"], 256, 2_560),
            _ if !is_tid(key) || !is_dated => false,
            POSTS => self.is_valid_post(record),
            "app.bsky.graph.follow" => record["subject"].is_string(),
            _ => self.is_reference(&record["subject"]),
        };
        if !is_valid || repo != BOT || record["$type"] != collection {
            return Err(INVALID);
        }
        if let Some(edit) = self.owners_edit.take_if(|_| collection == PROFILES) {
            self.put(BOT, PROFILES, "self", edit);
        }
        let current = self.find(&format!("at://{repo}/{collection}/{key}"));
        if body.get("swapRecord").is_some_and(|cid| *cid != json!(current.map(|it| &it.cid))) {
            return Err((400, "InvalidSwap"));
        }
        Ok(self.put(BOT, collection, key, record.clone()).reference())
    }

    fn is_valid_post(&self, post: &Value) -> bool {
        let is_image = |image: &Value| {
            let blob = &image["image"];
            let is_picture = blob["mimeType"].as_str().is_some_and(|it| it.starts_with("image/"));
            is_picture && blob["size"].as_u64() <= Some(2_000_000) && image["alt"].is_string()
        };
        is_within(&post["text"], 300, 3_000)
            && self.is_reference(&post["reply"]["root"])
            && self.is_reference(&post["reply"]["parent"])
            && post["embed"]["images"].as_array().into_iter().flatten().all(is_image)
    }

    fn is_reference(&self, reference: &Value) -> bool {
        self.records.iter().any(|record| record.reference() == *reference)
    }
}

fn is_within(text: &Value, graphemes: usize, bytes: usize) -> bool {
    text.as_str()
        .is_some_and(|text| text.graphemes(true).count() <= graphemes && text.len() <= bytes)
}

fn is_tid(key: &str) -> bool {
    let is_digit = |it: char| matches!(it, '2'..='7' | 'a'..='z');
    key.len() == 13 && key.chars().all(is_digit) && key < "k"
}
