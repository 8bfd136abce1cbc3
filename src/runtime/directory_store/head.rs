use std::fs;
use std::io;
use std::path::Path;

use jiff::Timestamp;

use super::files::{names_in, retry};
use super::io_errors::is_not_empty;

const NEVER: &str = "never";

/// A head is an empty file whose name gives a key's current revision and its expiry.
pub(super) struct Head {
    pub revision: String,
    pub expires: Option<Timestamp>,
}

impl Head {
    pub(super) fn read(directory: &Path) -> io::Result<Option<Self>> {
        retry(|| {
            if let Some(head) = names_in(directory)?
                .iter()
                .find_map(|name| Self::parse(name))
            {
                return Ok(Some(Some(head)));
            }
            // A listing can miss a head that is being renamed. That the directory can go proves it empty.
            match fs::remove_dir(directory) {
                Err(error) if is_not_empty(&error) => Ok(None),
                _ => Ok(Some(None)),
            }
        })
    }

    fn parse(file_name: &str) -> Option<Self> {
        let (revision, expiry) = file_name.split_once('.')?;
        let expires = match expiry {
            NEVER => None,
            milliseconds => Some(Timestamp::from_millisecond(milliseconds.parse().ok()?).ok()?),
        };
        Some(Self {
            revision: revision.to_owned(),
            expires,
        })
    }

    pub(super) fn file_name(&self) -> String {
        match self.expires {
            Some(expires) => format!("{}.{}", self.revision, expires.as_millisecond()),
            None => format!("{}.{NEVER}", self.revision),
        }
    }

    pub(super) fn is_live(&self, now: Timestamp) -> bool {
        self.expires.is_none_or(|expires| now < expires)
    }
}
