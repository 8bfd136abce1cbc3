//! Filters, checked before they are sent. Given a value that it does not know, Audiobookshelf
//! matches nothing, matches everything, or exits.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::abs::records::{FilterData, Named};
use crate::abs::{Id, Route};
use crate::error::{Candidate, Code, Error, Result};
use crate::library;
use crate::library::{Facet, NameKind, NameMatch, Resolution, describe, fold, nearest};
use crate::tools::args::choose;
use crate::tools::context::Context;
use crate::tools::lookup::{MediaKind, matching};

const NO_SERIES: &str = "no-series";
const MAX_LISTED_VALUES: usize = 40;

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FilterGroup {
    Genres,
    Tags,
    Series,
    Authors,
    Progress,
    Narrators,
    Publishers,
    #[serde(rename = "publishedDecades")]
    PublishedDecades,
    Missing,
    Languages,
    Tracks,
    Ebooks,
    Issues,
    FeedOpen,
    ShareOpen,
    Recent,
}

impl FilterGroup {
    pub fn media_kind(self) -> MediaKind {
        use FilterGroup::*;
        match self {
            Genres | Tags | Languages | Issues | FeedOpen | Recent => MediaKind::Anything,
            _ => MediaKind::Books,
        }
    }

    pub fn not_for_podcasts() -> Error {
        Error::invalid(
            "For a podcast library, filter_group is one of: genres, tags, languages, issues, feed-open, recent.",
        )
    }

    /// The values of a group that are the same in every library.
    fn fixed_values(self) -> Option<&'static [&'static str]> {
        Some(match self {
            Self::Progress => &["finished", "in-progress", "not-started", "not-finished"],
            Self::Tracks => &["none", "single", "multi"],
            Self::Ebooks => &["ebook", "no-ebook", "supplementary", "no-supplementary"],
            Self::Missing => &[
                "asin",
                "isbn",
                "subtitle",
                "authors",
                "publishedYear",
                "series",
                "description",
                "genres",
                "tags",
                "narrators",
                "publisher",
                "language",
                "cover",
                "chapters",
            ],
            _ => return None,
        })
    }

    pub fn facet(self) -> Option<Facet> {
        Some(match self {
            Self::Authors => Facet::Authors,
            Self::Narrators => Facet::Narrators,
            Self::Series => Facet::Series,
            Self::Genres => Facet::Genres,
            Self::Tags => Facet::Tags,
            Self::Languages => Facet::Languages,
            Self::Publishers => Facet::Publishers,
            _ => return None,
        })
    }

    fn stands_alone(self) -> bool {
        matches!(
            self,
            Self::Issues | Self::FeedOpen | Self::ShareOpen | Self::Recent
        )
    }
}

impl fmt::Display for FilterGroup {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

pub struct Filter {
    pub group: FilterGroup,
    value: Option<String>,
    /// The library's names that the value means. Audiobookshelf can filter by only one.
    pub names: Vec<String>,
}

impl Filter {
    pub async fn checked(
        cx: &Context,
        library: &Id,
        group: Option<FilterGroup>,
        given: Option<&str>,
    ) -> Result<Option<Self>> {
        let Some(group) = group else {
            return given.map_or(Ok(None), |_| {
                Err(Error::invalid("filter_value needs a filter_group."))
            });
        };
        let mut names = Vec::new();
        let value = match (given, group.fixed_values()) {
            (None, _) if group.stands_alone() => None,
            (Some(_), _) if group.stands_alone() => {
                return Err(Error::invalid(format!(
                    "filter_group={group} takes no filter_value."
                )));
            }
            (None, fixed) => {
                let valid = fixed.map_or("one from get_library_filter_data".into(), |values| {
                    values.join(", ")
                });
                return Err(Error::invalid(format!(
                    "filter_group={group} needs a filter_value: {valid}."
                )));
            }
            (Some(given), Some(values)) => Some(choose("filter_value", given, values)?.to_owned()),
            (Some(given), None)
                if group == FilterGroup::Series && fold(given) == fold(NO_SERIES) =>
            {
                Some(NO_SERIES.to_owned())
            }
            (Some(given), None) => {
                let values = library_values(cx, library, group, given).await?;
                names.extend(values.iter().map(|value| value.name.clone()));
                values
                    .into_iter()
                    .next()
                    .map(|value| value.id.unwrap_or(value.name))
            }
        };
        Ok(Some(Self {
            group,
            value,
            names,
        }))
    }

    pub fn apply(&self, route: Route) -> Route {
        if self.names.len() > 1 {
            return route;
        }
        route.filter(self.group, self.value.as_deref())
    }

    /// What `given` was taken for, unless that is plain.
    pub fn understood(&self, given: &str) -> Option<String> {
        let names: Vec<_> = self.names.iter().map(String::as_str).collect();
        let is_genre = self.group == FilterGroup::Genres;
        let kind = if is_genre {
            NameKind::Genre
        } else {
            NameKind::Label
        };
        describe(kind, given, &names)
            .filter(|_| self.group.facet().is_some() && Id::parse_uuid(given).is_none())
    }

    pub fn is_not_started(&self) -> bool {
        self.is_by_progress() && self.value.as_deref() == Some("not-started")
    }

    pub fn is_one_series(&self) -> bool {
        self.group == FilterGroup::Series && self.value.as_deref() != Some(NO_SERIES)
    }

    pub fn is_by_progress(&self) -> bool {
        self.group == FilterGroup::Progress
    }
}

/// The library's own values that `given` means.
async fn library_values(
    cx: &Context,
    library: &Id,
    group: FilterGroup,
    given: &str,
) -> Result<Vec<Candidate>> {
    let kind = group.facet().map_or(NameKind::Label, NameKind::from);
    let (user, indexer) = (cx.abs.me().await?, cx.indexer());
    let given = match group {
        FilterGroup::PublishedDecades => given.trim_end_matches(['s', 'S']),
        _ => given,
    };
    let data = library::filter_data(&indexer, &user, library).await?;
    let mut values = values_of(data, group);
    // Audiobookshelf caches its list, so a whole name that it lacks may be new.
    if matches!(
        matching(kind, given, &values, NameMatch::Exact),
        Resolution::Unknown
    ) && !user.is_restricted()
    {
        let data = library::indexed_filter_data(&indexer, &user, library).await?;
        values = values_of(data, group);
    }
    let mut matches;
    let error = match matching(kind, given, &values, NameMatch::Partial) {
        Resolution::Found(found) => return Ok(found.into_iter().cloned().collect()),
        Resolution::Unknown => {
            matches = Vec::from_iter(&values);
            if matches.len() > MAX_LISTED_VALUES {
                matches = nearest(given, matches, |value| &value.name, MAX_LISTED_VALUES);
            }
            Error::invalid(format!(
                "{given:?} is not among this library's {} {group}. Use a filter_value from candidates, or from get_library_filter_data.",
                values.len()
            ))
        }
        Resolution::Ambiguous(found) => {
            matches = found;
            let message = format!("{given:?} fits several {group}. Use one of candidates exactly.");
            Error::new(Code::Ambiguous, message)
        }
    };
    Err(error.with_candidates(
        matches
            .into_iter()
            .take(MAX_LISTED_VALUES)
            .cloned()
            .collect(),
    ))
}

fn values_of(data: FilterData, group: FilterGroup) -> Vec<Candidate> {
    let texts = |names: Vec<String>| {
        names
            .into_iter()
            .map(|name| Named {
                name,
                ..Named::default()
            })
            .collect()
    };
    let values: Vec<Named> = match group {
        FilterGroup::Authors => data.authors,
        FilterGroup::Series => data.series,
        FilterGroup::Genres => texts(data.genres.unwrap_or_default()),
        FilterGroup::Tags => texts(data.tags),
        FilterGroup::Narrators => texts(data.narrators),
        FilterGroup::Publishers => texts(data.publishers),
        FilterGroup::Languages => texts(data.languages),
        _ => texts(
            data.published_decades
                .into_iter()
                .filter(|decade| decade.parse::<u16>().is_ok())
                .collect(),
        ),
    };
    let candidate = |value: Named| Candidate {
        id: value.id.as_ref().map(Id::to_string),
        name: value.name,
        detail: None,
    };
    values.into_iter().map(candidate).collect()
}
