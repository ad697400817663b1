//! The `:COLUMNS` after a file's name.

use super::{Heading, key};
use crate::Result;
use crate::diagnostic::{counted, ensure, error};

#[derive(Clone, Debug, PartialEq)]
pub enum Selection {
    All,
    These(Vec<usize>),
}

impl Selection {
    /// A heading outranks a number. A field with parts stands for them all.
    pub fn parse(list: &str, header: Option<&[Heading]>, width: usize) -> Result<Self> {
        if list == "*" {
            return Ok(Self::All);
        }
        let (headings, mut columns) = (header.unwrap_or_default(), Vec::new());
        let those = |is_meant: &dyn Fn(&str) -> bool| {
            let found =
                Vec::from_iter((0..headings.len()).filter(|&column| is_meant(&headings[column].name)));
            (!found.is_empty()).then_some(found)
        };
        for wanted in list.split(',').map(str::trim) {
            ensure!(!wanted.is_empty(), Usage, "`:{}` leaves out a column's name", list.escape_debug());
            let (shown, loose) = (wanted.escape_debug(), key(wanted));
            let named = those(&|name| name == wanted)
                .or_else(|| wanted.parse().ok().map(|number| vec![number]))
                .or_else(|| those(&|name| key(name) == loose && !loose.is_empty()));
            ensure!(
                named.as_ref().is_none_or(|all| all.len() == 1),
                Usage,
                "two columns are named `{shown}`"
            );
            let parts =
                || those(&|name| name.strip_prefix(wanted).is_some_and(|rest| rest.starts_with(['.', '['])));
            match named.or_else(parts) {
                Some(found) if found[0] < width => columns.extend(found),
                Some(_) => {
                    let width = counted(width as u64, "column");
                    return Err(error!(
                        Usage,
                        "there is no column {shown}: it has {width}, which count from 0"
                    ));
                }
                None if header.is_none() => {
                    return Err(error!(Usage, "there is no column `{shown}`, since it has no header")
                        .help("give the columns' numbers, from 0"));
                }
                None => {
                    let names = headings.iter().map(|one| one.name.escape_debug().to_string());
                    return Err(error!(Usage, "there is no column `{shown}`").suggest(wanted, names));
                }
            }
        }
        Ok(Self::These(columns))
    }
}
