//! Events.

use anyhow::Result;
use jiff::{
    Timestamp,
    civil::{self, Time},
    tz::TimeZone,
};

use super::{DESCRIPTION, ID, Kind, SPORT, Settling};
use crate::{
    domain::{
        Coordinates, Sport,
        records::Event,
        text::{name_key, slug},
    },
    import::{
        cells::{Cells, quoted},
        columns::Field,
        dates::{self, DateOrder, Moment},
        identity::{Likeness, Match, Slugs},
        points,
        summary::Summary,
    },
};

const END_OF_DAY: Time = civil::time(23, 59, 59, 0);

pub struct Events {
    sports: Vec<Sport>,
    order: DateOrder,
    zone: Option<TimeZone>,
    assumed_utc: bool,
}

impl Kind for Events {
    type Record = Event;
    const NOUN: &str = "event";
    const PLURAL: &str = "events";
    const FIELDS: &[&[Field]] = &[
        &[
            ID,
            ("title", "name event eventname eventtitle contest competition subject"),
            (
                "start",
                "startat startsat startdate starts date datestart eventdate begin from when datum",
            ),
            ("start_time", "time"),
            ("end", "endat endsat enddate ends dateend until to"),
            ("end_time", ""),
            ("timezone", "tz zone"),
            SPORT,
            DESCRIPTION,
            ("venue", "venuename spot"),
        ],
        points::FIELDS,
        &[
            ("series", "tour"),
            ("organizer", "organizername organiser host"),
            ("registration_status", "registration"),
            ("registration_url", "registrationlink signup tickets url link website"),
        ],
    ];

    fn settle(mut file: Settling) -> Result<Self> {
        file.columns.require("title")?;
        if !file.columns.has("start") {
            file.columns.reassign("start_time", "start");
        }
        file.columns.require("start")?;
        if !file.columns.has("end")
            && file.values("end_time").iter().all(|it| dates::time(&it.1).is_none())
        {
            file.columns.reassign("end_time", "end");
        }
        file.settle_points()?;
        file.note_missing_sport();
        let written = [file.values("start"), file.values("end")];
        let order =
            file.options.date_order.map_or_else(|| dates::order(written.iter().flatten()), Ok)?;
        let zone = file.options.timezone.clone();
        Ok(Self { sports: file.options.sports.clone(), order, zone, assumed_utc: false })
    }

    fn read(&mut self, cells: &mut Cells) -> Result<Event, String> {
        let title = cells.required("title")?;
        let own_zone = cells.text("timezone").map(|name| {
            TimeZone::get(&name)
                .map_err(|_| format!("{} is not a time zone such as Europe/Oslo", quoted(&name)))
        });
        let named_zone = own_zone.transpose()?.or_else(|| self.zone.clone());
        let zone = named_zone.clone().unwrap_or(TimeZone::UTC);
        let start = self.moment(cells, "start", None)?.ok_or("it has no start date")?;
        self.assumed_utc |= named_zone.is_none() && matches!(start, Moment::Local(..));
        let starts_at = instant(start, Time::midnight(), &zone)?;
        // An event with only a date lasts that whole day.
        let lasts_the_day =
            matches!(start, Moment::Local(_, None)) || cells.text("end_time").is_some();
        let same_day = Moment::Local(zone.to_datetime(starts_at).date(), None);
        let end = self.moment(cells, "end", lasts_the_day.then_some(same_day))?;
        let ends_at = end.map(|end| instant(end, END_OF_DAY, &zone)).transpose()?;
        if ends_at.is_some_and(|end| end < starts_at) {
            return Err("it ends before it starts".into());
        }
        Ok(Event {
            title,
            description: cells.text("description"),
            sports: cells.sports(&self.sports),
            starts_at: Some(starts_at),
            ends_at,
            timezone: named_zone.and_then(|zone| zone.iana_name().map(Into::into)),
            series: cells.label("series"),
            organizer: cells.label("organizer"),
            venue: cells.label("venue"),
            place: points::place(cells)?,
            registration_status: cells.label("registration_status").map(|it| it.to_lowercase()),
            registration_url: cells.link("registration_url"),
            ..Event::default()
        })
    }

    /// By the time on the wall, so that adding a forgotten --timezone corrects and does not double.
    fn likeness(event: &Event) -> Likeness {
        let zone = event.timezone.as_ref().and_then(|zone| TimeZone::get(zone).ok());
        let start = event.starts_at.map(|at| zone.unwrap_or(TimeZone::UTC).to_datetime(at));
        let [city, venue] =
            [&event.place.city, &event.venue].map(|it| name_key(it.as_deref().unwrap_or_default()));
        let detail = format!("{} {city} {venue}", start.unwrap_or_default());
        Likeness { detail, ..Likeness::named(name_key(&event.title)) }
    }

    fn finish(self, matches: &mut [Match<Event>], stored: &[Event], summary: &mut Summary) {
        let mut slugs = Slugs::of(stored.iter().map(|it| (&it.id, &it.slug)));
        for Match { record: event, id, .. } in matches {
            event.id.clone_from(id);
            event.slug = Some(slugs.claim(id, slug(&event.title)));
        }
        if self.assumed_utc {
            summary
                .notes
                .push("Times with no zone are taken as UTC; --timezone sets another.".into());
        }
    }

    fn point(event: &Event) -> Option<Coordinates> {
        event.place.coordinates
    }
}

impl Events {
    /// The date in `field`, or else `usual`, at the time in the column beside it.
    fn moment(
        &self,
        cells: &Cells,
        field: &str,
        usual: Option<Moment>,
    ) -> Result<Option<Moment>, String> {
        let date = cells.label(field).map(|text| {
            dates::moment(&text, self.order).ok_or_else(|| {
                format!("its {field} {} is not a date such as 2031-07-31", quoted(&text))
            })
        });
        match (date.transpose()?.or(usual), cells.text(&format!("{field}_time"))) {
            (Some(Moment::Local(day, None | Some(Time::MIN))), Some(text)) => {
                match dates::time(&text) {
                    Some(time) => Ok(Some(Moment::Local(day, Some(time)))),
                    None => Err(format!(
                        "its {field} time {} is not a time such as 18:30",
                        quoted(&text)
                    )),
                }
            }
            (moment, _) => Ok(moment),
        }
    }
}

fn instant(moment: Moment, usual: Time, zone: &TimeZone) -> Result<Timestamp, String> {
    match moment {
        Moment::Exact(instant) => Ok(instant),
        Moment::Local(day, time) => {
            zone.to_timestamp(day.to_datetime(time.unwrap_or(usual))).map_err(|it| it.to_string())
        }
    }
}
