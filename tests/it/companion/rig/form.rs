//! Reading a `multipart/form-data` body, for the stand-ins that take uploads.

use std::collections::HashMap;

use axum::http::HeaderMap;

#[derive(Clone, Default)]
pub struct FormField {
    pub file_name: Option<String>,
    pub media_type: Option<String>,
    pub bytes: Vec<u8>,
}

impl FormField {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }
}

/// The fields by name, or `None` if the body is of another type.
pub fn parse_form(headers: &HeaderMap, body: &[u8]) -> Option<HashMap<String, FormField>> {
    let content_type = headers.get("content-type")?.to_str().unwrap();
    let boundary =
        format!("\r\n--{}", content_type.strip_prefix("multipart/form-data; boundary=")?);
    let find =
        |bytes: &[u8], part: &str| bytes.windows(part.len()).position(|it| it == part.as_bytes());
    let mut fields = HashMap::new();
    let mut rest = body;
    while let Some(end_of_head) = find(rest, "\r\n\r\n") {
        let head = String::from_utf8_lossy(&rest[..end_of_head]).into_owned() + "\r";
        let value = |start, end| Some(head.split_once(start)?.1.split_once(end)?.0.to_owned());
        rest = &rest[end_of_head + 4..];
        let (bytes, after) = rest.split_at(find(rest, &boundary).unwrap());
        let field = FormField {
            file_name: value("filename=\"", '"'),
            media_type: value("Content-Type: ", '\r'),
            bytes: bytes.to_vec(),
        };
        fields.insert(value("; name=\"", '"').unwrap(), field);
        rest = after;
    }
    Some(fields)
}
