//! A checklist that is Markdown, or plain lines from a notes app.
//!
//! Few such files are strict Markdown, so their structure is read line by line. Only the markup
//! within a line goes to the Markdown parser.

use anyhow::{Result, ensure};
use pulldown_cmark::{Event as MarkdownEvent, Options, Parser, Tag};

use super::{
    details::{read_details, read_line},
    entry::{WrittenEntries, WrittenEntry},
    headings::{Section, is_heading},
    sheet,
};
use crate::{
    domain::TrickStatus,
    import::{
        options::ImportOptions,
        progress::split_leading_mark,
        summary::LineText,
        table::{Table, TableCell, TableRow},
        values::clean,
    },
};

/// The level of a heading that has no `#`. It is below all that have.
const PLAIN_HEADING_LEVEL: usize = 7;
const MAX_HEADING_WORDS: usize = 5;
/// A link with one of these words is a clip, and the word is no part of a name or a note.
const CLIP_WORDS: [&str; 6] = ["clip", "video", "vid", "link", "footage", "watch"];

/// A line that is not blank.
struct SourceLine<'a> {
    number: usize,
    indent: usize,
    has_bullet: bool,
    /// What follows the indent and the bullet.
    text: &'a str,
}

struct OpenHeading {
    level: usize,
    section: Section,
}

/// The lines so far, as far as they bear on the next.
struct TextReader<'a> {
    found: &'a mut WrittenEntries,
    headings: Vec<OpenHeading>,
    /// The indent of the last trick's line, while further lines may still add to it.
    open_trick_indent: Option<usize>,
    /// In a file with bullets or boxes, a line with neither is not a trick.
    has_items: bool,
}

pub fn read(text: &str, options: &ImportOptions, found: &mut WrittenEntries) -> Result<()> {
    let lines = source_lines(text)?;
    let has_items = lines.iter().any(|line| line.has_bullet);
    let mut reader = TextReader { found, headings: Vec::new(), open_trick_indent: None, has_items };
    let mut rest = lines.as_slice();
    while let Some((line, after)) = rest.split_first() {
        let table_length = rest.iter().take_while(|line| line.text.starts_with('|')).count();
        if table_length > 0 {
            let (table_lines, after_table) = rest.split_at(table_length);
            sheet::read(&parse_table(table_lines)?, &reader.section(), options, reader.found)?;
            reader.open_trick_indent = None;
            rest = after_table;
        } else {
            reader.read(line, after.first());
            rest = after;
        }
    }
    Ok(())
}

fn source_lines(text: &str) -> Result<Vec<SourceLine<'_>>> {
    const MAX_LINES: usize = 100_000;
    let front_matter = text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---"));
    let front_matter_lines = front_matter.map_or(0, |(inside, _)| inside.lines().count() + 2);
    let mut lines = Vec::new();
    for (index, line) in text.lines().enumerate().skip(front_matter_lines) {
        let trimmed = line.trim();
        if trimmed.is_empty() || trimmed.starts_with("```") || trimmed.starts_with("<!--") {
            continue;
        }
        ensure!(lines.len() < MAX_LINES, "it has more than {MAX_LINES} lines");
        let indent = line.len() - line.trim_start().len();
        let after_bullet = strip_bullet(trimmed);
        let text = after_bullet.unwrap_or(trimmed);
        lines.push(SourceLine {
            number: index + 1,
            indent,
            has_bullet: after_bullet.is_some(),
            text,
        });
    }
    Ok(lines)
}

fn strip_bullet(line: &str) -> Option<&str> {
    let after_number = line.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let rest = if after_number.len() < line.len() {
        after_number.strip_prefix(['.', ')'])?
    } else {
        line.strip_prefix(['-', '*', '+', '•', '◦', '▪', '–'])?
    };
    (rest.is_empty() || rest.starts_with(char::is_whitespace) || rest.starts_with('['))
        .then_some(rest.trim())
}

impl SourceLine<'_> {
    fn has_mark(&self) -> bool {
        split_leading_mark(self.text).is_some()
    }

    fn is_item(&self) -> bool {
        self.has_bullet || self.has_mark()
    }

    fn is_rule(&self) -> bool {
        self.text.chars().all(|mark| "-=*_ ".contains(mark))
    }

    /// `next` is the next line that is not blank.
    fn heading_level(&self, next: Option<&Self>, file_has_items: bool) -> Option<usize> {
        let hashes = self.text.len() - self.text.trim_start_matches('#').len();
        if hashes > 0 && !self.has_bullet {
            return Some(hashes);
        }
        if self.has_mark() {
            return None;
        }
        let is_bold =
            self.text.starts_with("**") && self.text.trim_end_matches(':').ends_with("**");
        let is_titled = is_bold || is_heading(self.text);
        if self.has_bullet {
            let child = next.filter(|next| next.indent > self.indent)?;
            return (is_titled || child.has_mark())
                .then_some(PLAIN_HEADING_LEVEL + 1 + self.indent);
        }
        let underline = next.filter(|next| next.number == self.number + 1 && next.is_rule());
        if let Some(underline) = underline.filter(|underline| underline.text.len() >= 3) {
            return Some(if underline.text.starts_with('=') { 1 } else { 2 });
        }
        let is_short =
            self.text.split(' ').count() <= MAX_HEADING_WORDS && !self.text.ends_with(['.', '!']);
        let leads_items = file_has_items && is_short && next.is_some_and(Self::is_item);
        (self.indent == 0 && (is_titled || leads_items)).then_some(PLAIN_HEADING_LEVEL)
    }
}

impl TextReader<'_> {
    fn section(&self) -> Section {
        self.headings.last().map(|heading| heading.section.clone()).unwrap_or_default()
    }

    fn read(&mut self, line: &SourceLine, next: Option<&SourceLine>) {
        // A bare list may start with a word such as "Tricks", which is not one of them.
        let is_label = self.found.entries.is_empty() && sheet::is_name_header(line.text);
        if line.is_rule() || (is_label && !self.has_items && !line.text.starts_with('#')) {
            return;
        }
        let is_under_trick = self.open_trick_indent.is_some_and(|indent| line.indent > indent);
        let is_quote = line.text.starts_with('>') && self.open_trick_indent.is_some();
        if (is_under_trick && !line.has_mark()) || is_quote {
            if let Some(entry) = self.found.entries.last_mut() {
                let text = take_markup(line.text.trim_start_matches('>'), entry);
                read_details(&text, entry);
            }
            return;
        }

        self.open_trick_indent = None;
        if let Some(level) = line.heading_level(next, self.has_items) {
            self.open_heading(level, line.text.trim_matches(['#', ' ']));
        } else if line.is_item() || !self.has_items {
            self.read_trick(line);
        } else {
            let text = "it is not a heading or an item of a list".into();
            self.found.summary.bad_rows.push(LineText { line: line.number, text });
        }
    }

    fn open_heading(&mut self, level: usize, text: &str) {
        let title = take_markup(text, &mut WrittenEntry::default());
        // Plain headings have no levels, so a sport among them lasts until the next sport.
        let plain_sport = self.section().sport.filter(|_| level == PLAIN_HEADING_LEVEL);
        self.headings.retain(|heading| heading.level < level);
        let mut section = self.section().under(&title);
        section.sport = section.sport.or(plain_sport);
        self.headings.push(OpenHeading { level, section });
    }

    fn read_trick(&mut self, line: &SourceLine) {
        // An item that is no further in than a bullet that headed others is not one of those.
        self.headings.retain(|heading| heading.level <= PLAIN_HEADING_LEVEL + line.indent);
        let mut entry = WrittenEntry::new(line.number, &self.section());
        let (status, text) = match split_leading_mark(line.text) {
            Some((status, text)) => (Some(status), text),
            None => (None, line.text),
        };
        // A template may have boxes with nothing beside them yet.
        if text.is_empty() {
            return;
        }
        entry.status = status;
        let text = take_markup(text, &mut entry);
        read_line(&text, &mut entry);
        self.found.entries.push(entry);
        self.open_trick_indent = Some(line.indent);
    }
}

/// The text without its markup. Its first link becomes the entry's clip, and any other a note.
/// A name that is struck through is landed.
fn take_markup(markdown: &str, entry: &mut WrittenEntry) -> String {
    let mut text = String::new();
    let mut links = Vec::new();
    let mut is_link_text = false;
    // The letter in front keeps the parser from taking the line for a heading or a list.
    for event in Parser::new_ext(&format!("a {}", clean(markdown)), Options::ENABLE_STRIKETHROUGH) {
        let was_link_text = std::mem::take(&mut is_link_text);
        match event {
            MarkdownEvent::Text(part) if was_link_text && is_clip_label(&part) => {}
            MarkdownEvent::Text(part)
            | MarkdownEvent::Code(part)
            | MarkdownEvent::InlineHtml(part) => {
                text.push_str(&part);
            }
            MarkdownEvent::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                links.push(dest_url.into_string());
                is_link_text = true;
            }
            MarkdownEvent::Start(Tag::Strikethrough) if text == "a " => {
                entry.status = Some(TrickStatus::Complete);
            }
            _ => {}
        }
    }

    let mut words: Vec<&str> = Vec::new();
    for word in text.split(' ').skip(1) {
        let address = word.trim_matches(['(', ')', ',', '.']);
        if address.starts_with("https://") || address.starts_with("http://") {
            links.push(address.to_owned());
            words.pop_if(|label| label.ends_with(':') && is_clip_label(label));
        } else if word != "()" {
            words.push(word);
        }
    }
    for link in links {
        match entry.clip {
            None => entry.clip = Some(link),
            Some(_) => entry.notes.push(link),
        }
    }
    words.join(" ").trim_end_matches([' ', '-', '–', '—', ',']).to_owned()
}

fn is_clip_label(text: &str) -> bool {
    let word = text.trim_matches(|letter: char| !letter.is_alphanumeric()).to_lowercase();
    word.is_empty() || word.starts_with("http") || CLIP_WORDS.contains(&word.as_str())
}

/// The first line of a Markdown table is its header.
fn parse_table(lines: &[SourceLine]) -> Result<Table> {
    let mut table = Table::default();
    for line in lines.iter().filter(|line| !line.text.chars().all(|mark| "|-: ".contains(mark))) {
        let inside = line.text.strip_prefix('|').unwrap_or(line.text);
        let mut cells = Vec::new();
        for (column, source) in inside.strip_suffix('|').unwrap_or(inside).split('|').enumerate() {
            let mut marked_up = WrittenEntry::default();
            let mut text = take_markup(source.trim(), &mut marked_up);
            if text.is_empty() {
                text = marked_up.clip.clone().unwrap_or_default();
            }
            cells.push(TableCell {
                column,
                value: text.into(),
                link: marked_up.clip.map(Into::into),
            });
        }
        if table.header_line.is_none() {
            table.set_header(line.number, cells.iter().filter_map(|cell| cell.value.as_str()));
        } else {
            table.push(TableRow { line: line.number, cells: Ok(cells) })?;
        }
    }
    Ok(table)
}
