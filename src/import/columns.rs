//! Which column holds which field.

use anyhow::{Result, bail, ensure};

use super::{
    cells::text_of,
    formats::{CENTRE, Table},
};
use crate::domain::text::name_key;

/// A field, and the other headers that mean it, best first and as [`name_key`] spells them.
pub type Field = (&'static str, &'static str);

pub struct Columns {
    /// Several columns for a field are spellings of one header, which never disagree.
    chosen: Vec<(&'static str, Vec<usize>)>,
    pub names: Vec<String>,
}

fn spellings((field, others): &Field) -> impl Iterator<Item = String> {
    [name_key(field)].into_iter().chain(others.split_whitespace().map(Into::into))
}

/// The header without a unit in brackets or the objects around it: `Lat (°)`, `address.city`.
fn core_key(header: &str) -> String {
    let header = header.split(['(', '[']).next().unwrap_or_default();
    let Some((parents, last)) = header.rsplit_once('.') else { return name_key(header) };
    let last = name_key(last);
    // An `organizer.name` is not the record's name.
    let is_generic = ["name", "title", "id", "url", "type", "description"].contains(&last.as_str());
    let is_own = ["properties", "tags", "fields", "attributes"].contains(&parents);
    if is_generic && !is_own { name_key(header) } else { last }
}

pub fn is_known(header: &str, fields: &[Field]) -> bool {
    let keys = [name_key(header), core_key(header)];
    fields.iter().flat_map(spellings).any(|spelling| keys.contains(&spelling))
}

impl Columns {
    pub fn choose(table: &Table, fields: &[Field], map: &[(String, String)]) -> Result<Self> {
        let mut columns = Self { chosen: Vec::new(), names: table.columns.clone() };
        for (wanted, header) in map {
            let key = name_key(wanted);
            let named = fields.iter().find(|field| name_key(field.0) == key);
            let Some((field, _)) =
                named.or_else(|| fields.iter().find(|it| spellings(it).any(|it| it == key)))
            else {
                let fields: Vec<_> = fields.iter().map(|field| field.0).collect();
                bail!(
                    "--map FIELD=COLUMN has no field {wanted:?}; there are {}",
                    fields.join(", ")
                );
            };
            let column = (!header.is_empty()).then(|| columns.named(header, "--map"));
            columns.chosen.push((field, column.transpose()?.into_iter().collect()));
        }
        for key_of in [name_key, core_key] {
            let keys: Vec<_> = table.columns.iter().map(|header| key_of(header)).collect();
            for field in fields {
                let is_free = |column: &usize| !columns.is_used(*column);
                let matching = |spelling| -> Vec<_> {
                    (0..keys.len())
                        .filter(|it| keys.get(*it) == Some(&spelling))
                        .filter(is_free)
                        .collect()
                };
                let found = spellings(field).map(matching).find(|found| !found.is_empty());
                if let Some(found) =
                    found.filter(|_| columns.chosen.iter().all(|it| it.0 != field.0))
                {
                    columns.check_agreement(table, field.0, &found)?;
                    columns.chosen.push((field.0, found));
                }
            }
        }
        columns.chosen.sort_by_key(|chosen| fields.iter().position(|field| field.0 == chosen.0));
        Ok(columns)
    }

    fn check_agreement(&self, table: &Table, field: &str, found: &[usize]) -> Result<()> {
        for row in table.rows.iter().filter(|_| found.len() > 1) {
            let mut values: Vec<_> =
                found.iter().filter_map(|it| text_of(row.cell(*it)?)).collect();
            values.dedup();
            ensure!(
                values.len() < 2,
                "the columns {} could each be the {field}, and differ on line {}; \
                 rename one, or choose with --map {field}=COLUMN",
                self.list(found.iter().copied()),
                row.line
            );
        }
        Ok(())
    }

    /// The column that a flag names.
    pub fn named(&self, header: &str, flag: &str) -> Result<usize> {
        let exact = self.names.iter().position(|name| name == header);
        match exact.or_else(|| self.names.iter().position(|it| name_key(it) == name_key(header))) {
            Some(column) => Ok(column),
            None => bail!("{flag} names no column {header:?}; its columns are {}", self.all()),
        }
    }

    pub fn of(&self, field: &str) -> &[usize] {
        self.chosen.iter().find(|chosen| chosen.0 == field).map_or(&[], |chosen| &chosen.1)
    }

    pub fn has(&self, field: &str) -> bool {
        !self.of(field).is_empty()
    }

    pub fn require(&self, field: &str) -> Result<()> {
        ensure!(
            self.has(field),
            "no column was found for the {field}; its columns are {}. \
             Name it with --map {field}=COLUMN",
            self.all()
        );
        Ok(())
    }

    pub fn forget(&mut self, field: &str) {
        self.chosen.retain(|chosen| chosen.0 != field);
    }

    /// Gives the columns of one field to another.
    pub fn reassign(&mut self, from: &str, to: &'static str) {
        self.forget(to);
        self.chosen.iter_mut().filter(|chosen| chosen.0 == from).for_each(|chosen| chosen.0 = to);
    }

    pub fn is_centre(&self, field: &str) -> bool {
        self.of(field).iter().any(|it| self.names.get(*it).is_some_and(|name| name == CENTRE))
    }

    /// Such as `latitude="lat"`.
    pub fn used(&self) -> String {
        let used = self.chosen.iter().filter(|chosen| !chosen.1.is_empty());
        let used = used
            .map(|(field, found)| format!("{field}={}", self.list(found.iter().copied().take(1))));
        used.collect::<Vec<_>>().join(", ")
    }

    pub fn unused(&self) -> String {
        self.list((0..self.names.len()).filter(|column| !self.is_used(*column)))
    }

    fn is_used(&self, column: usize) -> bool {
        self.chosen.iter().any(|chosen| chosen.1.contains(&column))
    }

    fn all(&self) -> String {
        self.list(0..self.names.len())
    }

    fn list(&self, columns: impl Iterator<Item = usize>) -> String {
        const SHOWN: usize = 40;
        let names = columns.filter_map(|it| self.names.get(it)).filter(|name| !name.is_empty());
        let mut names: Vec<_> = names.map(|name| super::cells::quoted(name)).collect();
        if names.len() > SHOWN {
            let more = names.drain(SHOWN..).count();
            names.push(format!("and {more} more"));
        }
        names.join(", ")
    }
}
