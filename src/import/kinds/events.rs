//! Reading rows as events.

use anyhow::{Result, bail};
use jiff::{
    Timestamp,
    civil::{self, Time},
    tz::TimeZone,
};

use super::reader::{RecordReader, WholeFile};
use crate::{
    domain::{
        Coordinates, Sport,
        records::Event,
        text::{frozen_key, title_key},
    },
    import::{
        dates::{DateOrder, WrittenTime, detect_order, is_date, parse_date_time, parse_time},
        fields::{DESCRIPTION, ID, ImportField, SPORT, field},
        identity::{DraftRecord, MatchKey},
        points::{PLACE_FIELDS, choose_point_columns, read_place},
        row_fields::RowFields,
        slugs::Slugs,
        summary::ImportSummary,
        values::{quoted, text_of},
    },
};

const END_OF_DAY: Time = civil::time(23, 59, 59, 0);

pub struct EventReader {
    default_sports: Vec<Sport>,
    default_zone: Option<TimeZone>,
    date_order: DateOrder,
    /// Whether some row's time had no zone, and was taken as UTC.
    has_assumed_utc: bool,
}

impl RecordReader for EventReader {
    type Record = Event;
    const NOUN: &str = "event";
    const PLURAL: &str = "events";
    const FIELDS: &[&[ImportField]] = &[
        &[
            ID,
            field("title", "name event eventname eventtitle contest competition subject"),
            field(
                "start",
                "startat startsat startdate starts datefrom fromdate startson firstday dtstart date \
                 datestart eventdate begin begins beginn from von when datum",
            ),
            field("start_time", "time"),
            field(
                "end",
                "endat endsat enddate ends dateend dateto todate endson lastday dtend finish ende until \
                 to bis",
            ),
            field("end_time", ""),
            field("timezone", "tz zone"),
            SPORT,
            DESCRIPTION,
            field("venue", "venuename spot"),
        ],
        PLACE_FIELDS,
        &[
            field("series", "tour"),
            field("organizer", "organizername organiser host"),
            field("registration_status", "registration"),
            field("registration_url", "registrationlink signup tickets url link website"),
        ],
    ];

    fn for_file(mut file: WholeFile) -> Result<Self> {
        file.columns.require("title")?;
        choose_date_columns(&mut file)?;
        choose_point_columns(file.rows, file.columns)?;
        let default_sports = file.default_sports();
        let date_order = match file.options.date_order {
            Some(order) => order,
            None => {
                let mut dates = file.values("start");
                dates.extend(file.values("end"));
                detect_order(&dates)?
            }
        };
        let default_zone = file.options.timezone.clone();
        Ok(Self { default_sports, default_zone, date_order, has_assumed_utc: false })
    }

    fn read_row(&mut self, row: &mut RowFields) -> Result<Event, String> {
        let title = row.required_label("title")?;
        let named_zone = self.read_zone(row)?;
        let zone = named_zone.clone().unwrap_or(TimeZone::UTC);

        let start = self.read_date(row, "start")?.ok_or("it has no start date")?;
        let start = with_time_column(start, row, "start")?;
        self.has_assumed_utc |= named_zone.is_none() && matches!(start, WrittenTime::Local { .. });
        let starts_at = to_timestamp(start, Time::midnight(), &zone)?;
        let ends_at = self.read_end(row, start, &zone)?;
        if ends_at.is_some_and(|ends_at| ends_at < starts_at) {
            return Err("it ends before it starts".into());
        }

        Ok(Event {
            title,
            description: row.prose("description"),
            sports: row.sports(&self.default_sports),
            starts_at: Some(starts_at),
            ends_at,
            timezone: named_zone.and_then(|zone| zone.iana_name().map(Into::into)),
            series: row.label("series"),
            organizer: row.label("organizer"),
            venue: row.label("venue"),
            place: read_place(row)?,
            registration_status: row.label("registration_status").map(|text| text.to_lowercase()),
            registration_url: row.link("registration_url"),
            ..Event::default()
        })
    }

    /// The key has the local time, so that importing again with a forgotten --timezone corrects
    /// the event and does not double it.
    fn match_key(event: &Event) -> MatchKey {
        let zone = event.timezone.as_ref().and_then(|name| TimeZone::get(name).ok());
        let zone = zone.unwrap_or(TimeZone::UTC);
        let local_start = event.starts_at.map(|start| zone.to_datetime(start)).unwrap_or_default();
        let city = frozen_key(event.place.city.as_deref().unwrap_or_default());
        let venue = frozen_key(event.venue.as_deref().unwrap_or_default());
        let detail = format!("{local_start} {city} {venue}");
        let exact_name = title_key(&event.title);
        MatchKey { name: frozen_key(&event.title), exact_name, detail, point: None }
    }

    fn point(event: &Event) -> Option<Coordinates> {
        event.place.coordinates
    }

    fn finish(
        self,
        rows: &mut [DraftRecord<Event>],
        stored: &[Event],
        summary: &mut ImportSummary,
    ) {
        let mut slugs = Slugs::default();
        for event in stored {
            slugs.add_stored(&event.id, event.slug.as_deref());
        }
        for DraftRecord { record: event, id, .. } in rows {
            event.id.clone_from(id);
            event.slug = Some(slugs.assign(id, &event.title));
        }
        if self.has_assumed_utc {
            let note = "Times with no zone are taken as UTC; --timezone sets another.";
            summary.notes.push(note.into());
        }
    }
}

impl EventReader {
    fn read_zone(&self, row: &RowFields) -> Result<Option<TimeZone>, String> {
        let Some(name) = row.text("timezone") else { return Ok(self.default_zone.clone()) };
        match TimeZone::get(&name) {
            Ok(zone) => Ok(Some(zone)),
            Err(_) => Err(format!("{} is not a time zone such as Europe/Oslo", quoted(&name))),
        }
    }

    fn read_date(&self, row: &RowFields, field: &str) -> Result<Option<WrittenTime>, String> {
        let Some(text) = row.label(field) else { return Ok(None) };
        match parse_date_time(&text, self.date_order) {
            Some(date) => Ok(Some(date)),
            None => Err(format!("its {field} {} is not a date such as 2031-07-31", quoted(&text))),
        }
    }

    /// With no end date, an event ends on the day that it starts if it has an end time or lasts
    /// the whole day. Otherwise its end is unknown.
    fn read_end(
        &self,
        row: &RowFields,
        start: WrittenTime,
        zone: &TimeZone,
    ) -> Result<Option<Timestamp>, String> {
        let lasts_all_day = matches!(start, WrittenTime::Local { time: None, .. });
        let end = match self.read_date(row, "end")? {
            Some(end) => end,
            None if lasts_all_day || row.text("end_time").is_some() => {
                let starts_at = to_timestamp(start, Time::midnight(), zone)?;
                WrittenTime::Local { date: zone.to_datetime(starts_at).date(), time: None }
            }
            None => return Ok(None),
        };
        let end = with_time_column(end, row, "end")?;
        Ok(Some(to_timestamp(end, END_OF_DAY, zone)?))
    }
}

/// Many files call a column with both the date and the time "Start time" or "End time".
fn choose_date_columns(file: &mut WholeFile) -> Result<()> {
    if !file.columns.has("start") {
        file.columns.reassign("start_time", "start");
    }
    if !file.columns.has("start") {
        bail!(explain_missing_start(file));
    }
    let has_end_times = file.values("end_time").iter().any(|end| parse_time(&end.text).is_some());
    if !file.columns.has("end") && !has_end_times {
        file.columns.reassign("end_time", "end");
    }
    // Whoever had to name the start's column has headers that we do not know, and maybe an end.
    if !file.columns.has("end")
        && !file.columns.is_mapped("end")
        && file.columns.is_mapped("start")
        && let Some(header) = unused_date_headers(file).first()
    {
        bail!(
            "the column {header} holds dates too; add --map end={header} if events end then, \
             or --map end= if not"
        );
    }
    Ok(())
}

/// Advice that named only the start would lose the end.
fn explain_missing_start(file: &WholeFile) -> String {
    let explanation = file.columns.explain_missing("start");
    match unused_date_headers(file).as_slice() {
        [_, _, ..] if !file.columns.has("end") => {
            format!("{explanation}, and the end's with --map end=COLUMN")
        }
        _ => explanation,
    }
}

/// The quoted header of each unused column whose first value is a date.
fn unused_date_headers(file: &WholeFile) -> Vec<String> {
    let mut headers = Vec::new();
    for (column, header) in file.columns.unused() {
        let first_value = file.rows.iter().find_map(|row| text_of(row.value(column)?));
        if first_value.is_some_and(|text| is_date(&text)) {
            headers.push(quoted(header));
        }
    }
    headers
}

/// Adds the time from the field's own time column. A spreadsheet writes a bare date as midnight,
/// so that counts as no time.
fn with_time_column(
    written: WrittenTime,
    row: &RowFields,
    field: &str,
) -> Result<WrittenTime, String> {
    let WrittenTime::Local { date, time: None | Some(Time::MIN) } = written else {
        return Ok(written);
    };
    let Some(text) = row.text(&format!("{field}_time")) else { return Ok(written) };
    match parse_time(&text) {
        Some(time) => Ok(WrittenTime::Local { date, time: Some(time) }),
        None => Err(format!("its {field} time {} is not a time such as 18:30", quoted(&text))),
    }
}

fn to_timestamp(
    written: WrittenTime,
    default_time: Time,
    zone: &TimeZone,
) -> Result<Timestamp, String> {
    match written {
        WrittenTime::Exact(timestamp) => Ok(timestamp),
        WrittenTime::Local { date, time } => {
            let local = date.to_datetime(time.unwrap_or(default_time));
            zone.to_timestamp(local).map_err(|cause| cause.to_string())
        }
    }
}
