//! A checklist that is a table: a CSV file, a spreadsheet's sheet, or a table in Markdown.

use anyhow::{Result, bail};

use super::{
    details::{read_details, read_line},
    entry::{WrittenEntries, WrittenEntry},
    headings::{Section, is_heading},
    landing_dates::is_landing_date,
};
use crate::{
    domain::{TrickStatus, spreadsheet::unescape_cell, text::title_key},
    import::{
        columns::ColumnMap,
        fields::{ImportField, SPORT, field, is_known_header},
        options::ImportOptions,
        progress::{LANDED_ON, STATUS, parse_progress, split_leading_mark},
        row_fields::RowFields,
        summary::LineText,
        table::{Table, TableRow},
        values::{parse_sport, quoted, single_line, text_of},
    },
};

const NAME: ImportField =
    field("trick", "tricks trickname name move skill title truco manobra figure");

pub const FIELDS: &[ImportField] = &[
    NAME,
    STATUS,
    // A second and a third column of ticks, beside the one for the status.
    field("landed", "done mastered"),
    field("learning", "workingon inprogress practising practicing"),
    LANDED_ON,
    field("notes", "note comments comment remarks description details notizen notas"),
    field("list", "listname tricklist"),
    field("person", "student"),
    field("public", ""),
    SPORT,
    field("spot_id", ""),
    field("spot", "where location place park skatepark"),
    field("clip", "clipurl cliplink clips video videourl videolink footage link url"),
];

/// The headers of a sheet that has a column of ticks for each stance, and what each adds to a name.
const STANCES: [(&str, &str); 6] = [
    ("regular", ""),
    ("normal", ""),
    ("natural", ""),
    ("fakie", "Fakie "),
    ("switch", "Switch "),
    ("nollie", "Nollie "),
];

struct StanceColumn {
    column: usize,
    name_prefix: &'static str,
}

pub fn is_name_header(text: &str) -> bool {
    NAME.has_header_key(&title_key(text))
}

/// Whether a text file's first line is a header with tabs, commas or semicolons.
pub fn starts_with_header(text: &str) -> bool {
    let first_line = text.trim_start().lines().next().unwrap_or_default();
    let cells: Vec<_> = first_line.split(['\t', ',', ';']).collect();
    cells.len() > 1 && cells.iter().any(|cell| is_known_header(cell, &[NAME]))
}

/// A row such as "Ollie, landed" has a word that is also a header, so one alone proves nothing.
pub fn has_header(table: &Table, options: &ImportOptions) -> bool {
    let known = table.headers.iter().filter(|header| is_known_header(header, FIELDS));
    let has_name = table.headers.iter().any(|header| is_known_header(header, &[NAME]));
    let has_stances =
        table.headers.iter().filter(|header| stance_prefix(header).is_some()).count() > 1;
    has_name || known.count() > 1 || has_stances || is_board(table) || !options.mappings.is_empty()
}

/// On a board, each column is a status or a sport, and its cells are tricks.
fn is_board(table: &Table) -> bool {
    let mut headers = table.headers.iter().filter(|header| !header.is_empty());
    table.header_line.is_some()
        && headers.clone().count() > 1
        && headers.all(|header| is_heading(header))
}

pub fn read(
    table: &Table,
    section: &Section,
    options: &ImportOptions,
    found: &mut WrittenEntries,
) -> Result<()> {
    let mut readable_rows = Vec::new();
    for row in &table.rows {
        match &row.cells {
            Ok(_) => readable_rows.push(row),
            Err(cause) => {
                found.summary.bad_rows.push(LineText { line: row.line, text: cause.clone() })
            }
        }
    }
    if is_board(table) {
        read_board(table, section, found);
        return Ok(());
    }

    let mut columns = ColumnMap::choose(table, FIELDS, &options.mappings)?;
    let stances = choose_remaining_columns(table, &mut columns)?;
    let is_headerless = table.header_line.is_none() && !has_header(table, options);
    if !is_headerless {
        found.summary.columns_used = columns.describe_used();
        found.summary.columns_unused = columns.describe_unused();
    }

    let mut section = section.clone();
    for row in readable_rows {
        let fields = RowFields::new(row, &columns);
        let name = cell_text(&fields, "trick").unwrap_or_default();
        let cell_count =
            row.cells.iter().flatten().filter(|cell| text_of(&cell.value).is_some()).count();
        if cell_count == 1 && is_heading(&name) {
            section = section.under(&name);
            continue;
        }
        // A template has an empty box on every row, used or not.
        if name.is_empty() && cell_count <= 1 {
            continue;
        }
        let mut entry = WrittenEntry::new(row.line, &section);
        if is_headerless {
            read_bare_row(row, &mut entry);
        } else {
            read_row(&name, &fields, &columns, &mut entry);
        }
        add_in_each_stance(entry, row, &stances, found);
    }
    Ok(())
}

/// Finds the names and the ticks where no header that we know has said which columns they are in.
fn choose_remaining_columns(table: &Table, columns: &mut ColumnMap) -> Result<Vec<StanceColumn>> {
    let mut stances = Vec::new();
    let mut tick_columns = Vec::new();
    let mut text_columns = Vec::new();
    for (column, header) in columns.unused() {
        let values: Vec<_> =
            table.rows.iter().filter_map(|row| text_of(row.value(column)?)).collect();
        // Numbers are more likely a difficulty or a count than ticks.
        let is_tick =
            |value: &&String| parse_progress(value).is_some() && value.parse::<u8>().is_err();
        if let Some(name_prefix) = stance_prefix(header) {
            stances.push(StanceColumn { column, name_prefix });
        } else if values.iter().filter(is_tick).count() * 2 > values.len() {
            tick_columns.push((column, quoted(header)));
        } else if values.iter().any(|value| value.contains(char::is_alphabetic)) {
            text_columns.push(column);
        }
    }

    for stance in &stances {
        columns.assign("stance", stance.column);
    }
    if !columns.has("trick") {
        let Some(column) = text_columns.first() else { bail!(columns.explain_missing("trick")) };
        columns.assign("trick", *column);
    }
    let has_status = columns.has("status") || columns.is_mapped("status") || !stances.is_empty();
    match tick_columns.as_slice() {
        [(only, _)] if !has_status => columns.assign("status", *only),
        [(_, first), (_, second), ..] if !has_status && table.header_line.is_some() => bail!(
            "the columns {first} and {second} could each be the status; choose with --map status=COLUMN"
        ),
        _ => {}
    }
    Ok(stances)
}

fn stance_prefix(header: &str) -> Option<&'static str> {
    let key = title_key(header);
    let (_, prefix) = STANCES.into_iter().find(|(stance, _)| *stance == key)?;
    Some(prefix)
}

/// A cell's text, without the apostrophe that our own export puts before what looks like a formula.
fn cell_text(row: &RowFields, field: &str) -> Option<String> {
    Some(unescape_cell(&row.text(field)?).to_owned())
}

/// "N/A" or "null" is no value in most cells, but a note that says so must read back as it was.
fn notes_of(row: &RowFields) -> Option<String> {
    let words = || row.raw_text("notes").filter(|text| text.contains(char::is_alphabetic));
    cell_text(row, "notes").or_else(|| Some(words()?.trim().to_owned()))
}

fn read_row(name: &str, row: &RowFields, columns: &ColumnMap, entry: &mut WrittenEntry) {
    entry.name = single_line(name);
    if let Some(status) = row.text("status") {
        read_status_cell(&status, entry);
    } else if let Some((status, name)) = split_leading_mark(name) {
        entry.status = Some(status);
        entry.name = single_line(name);
    }
    let is_ticked = |field| {
        let mark = row.text(field).as_deref().and_then(parse_progress);
        mark.is_some_and(|mark| mark.status == TrickStatus::Complete)
    };
    if is_ticked("landed") {
        entry.status = Some(TrickStatus::Complete);
    } else if is_ticked("learning") && entry.status != Some(TrickStatus::Complete) {
        entry.status = Some(TrickStatus::Learning);
    }

    if let Some(date) =
        row.label("landed_on").or(row.label("landed").filter(|text| is_landing_date(text)))
    {
        // Beside a column for the status, a plain "Date" may be when the trick was added.
        let header = title_key(columns.header_of("landed_on").unwrap_or("landed"));
        let is_plain = ["date", "when", "datum", "fecha"].contains(&header.as_str());
        entry.is_landing_date = !is_plain || !columns.has("status");
        entry.date = Some(date);
    }
    entry.notes.splice(..0, notes_of(row));
    entry.spot = cell_text(row, "spot").or(entry.spot.take());
    entry.spot_id = row.text("spot_id");
    entry.clip = row.hyperlink("clip").map(String::from).or(row.text("clip"));
    entry.person = cell_text(row, "person").map(|person| single_line(&person));
    entry.is_public = is_ticked("public");
    if let Some(list) = cell_text(row, "list") {
        entry.section.list = Some(single_line(&list));
    }
    if let Some(name) = row.text("sport") {
        match parse_sport(&name) {
            Some(sport) => entry.section.sport = Some(sport),
            None => entry.keep_as_note(&name, "sport", "is not known"),
        }
    }
}

/// Such a cell has a tick or a word, or the date of the landing, or both.
fn read_status_cell(text: &str, entry: &mut WrittenEntry) {
    let is_only_a_mark = split_leading_mark(text).is_none_or(|(_, rest)| rest.is_empty());
    if is_only_a_mark && let Some(mark) = parse_progress(text) {
        entry.status = Some(mark.status);
        return;
    }
    read_details(text, entry);
    entry.is_landing_date |= entry.status.is_none();
    if entry.status.is_none() && entry.date.is_none() {
        entry.notes.clear();
        entry.keep_as_note(text, "status", "is not known");
    }
}

/// With no header, the first cell that is not a tick or a row's number has the name.
fn read_bare_row(row: &TableRow, entry: &mut WrittenEntry) {
    let texts: Vec<_> =
        row.cells.iter().flatten().filter_map(|cell| text_of(&cell.value)).collect();
    for (position, text) in texts.iter().enumerate() {
        let is_row_number =
            position == 0 && texts.len() > 1 && text.parse::<u8>().is_ok_and(|number| number < 180);
        let is_mark = split_leading_mark(text).is_none_or(|(_, rest)| rest.is_empty());
        match parse_progress(text) {
            _ if is_row_number => {}
            Some(mark) if is_mark && entry.status.is_none() => entry.status = Some(mark.status),
            _ if entry.name.is_empty() => read_line(text, entry),
            _ if text.starts_with("http") && entry.clip.is_none() => {
                entry.clip = Some(text.clone())
            }
            _ => read_details(text, entry),
        }
    }
    entry.is_landing_date |= entry.status.is_none();
}

/// Adds the entry, and one more for each other stance whose cell says anything.
fn add_in_each_stance(
    mut entry: WrittenEntry,
    row: &TableRow,
    stances: &[StanceColumn],
    found: &mut WrittenEntries,
) {
    let mut variants = Vec::new();
    for StanceColumn { column, name_prefix } in stances {
        let Some(text) = row.value(*column).and_then(text_of) else { continue };
        if name_prefix.is_empty() {
            read_status_cell(&text, &mut entry);
        } else if !entry.name.is_empty() {
            let mut variant = WrittenEntry::new(entry.line, &entry.section);
            variant.name = format!("{name_prefix}{}", entry.name);
            variant.person.clone_from(&entry.person);
            read_status_cell(&text, &mut variant);
            variants.push(variant);
        }
    }
    found.entries.push(entry);
    found.entries.append(&mut variants);
}

fn read_board(table: &Table, section: &Section, found: &mut WrittenEntries) {
    for (column, header) in table.headers.iter().enumerate() {
        let section = section.under(header);
        for row in &table.rows {
            if let Some(text) = row.value(column).and_then(text_of) {
                let mut entry = WrittenEntry::new(row.line, &section);
                read_line(&text, &mut entry);
                found.entries.push(entry);
            }
        }
    }
}
