//! Filters, checked before they are sent. Given a value that it does not know, Audiobookshelf
//! matches nothing, matches everything, or exits.

use std::fmt;

use crate::abs::records::{FilterData, Named};
use crate::catalog::{self, fold, nearest};
use crate::tools::kit::*;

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
    pub fn holding(self) -> Holding {
        use FilterGroup::*;
        match self {
            Genres | Tags | Languages | Issues | FeedOpen | Recent => Holding::Anything,
            _ => Holding::Books,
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
            (Some(given), None) => Some(library_value(cx, library, group, given).await?),
        };
        Ok(Some(Self { group, value }))
    }

    pub fn apply(&self, route: Route) -> Route {
        route.filter(self.group, self.value.as_deref())
    }

    pub fn is_one_series(&self) -> bool {
        self.group == FilterGroup::Series && self.value.as_deref() != Some(NO_SERIES)
    }

    pub fn is_by_progress(&self) -> bool {
        self.group == FilterGroup::Progress
    }
}

/// The library's own spelling of `given`, or its id for an author or a series.
async fn library_value(
    cx: &Context,
    library: &Id,
    group: FilterGroup,
    given: &str,
) -> Result<String> {
    use FilterGroup::{Authors, Narrators, Series};
    let (user, indexer) = (cx.abs.me().await?, cx.indexer());
    let given = match group {
        FilterGroup::PublishedDecades => given.trim_end_matches(['s', 'S']),
        _ => given,
    };
    let data = catalog::filter_data(&indexer, &user, library).await?;
    let mut values = values_of(data, group);
    // Audiobookshelf caches its list, so a whole name that it lacks may be new.
    if matching(given, &values, Intent::Write).is_empty() && !user.is_restricted() {
        let data = catalog::indexed_filter_data(&indexer, &user, library).await?;
        values = values_of(data, group);
    }
    // "Austen" means Jane Austen, but "Fiction" does not mean Science Fiction.
    let intent = match group {
        Authors | Narrators | Series => Intent::Read,
        _ => Intent::Write,
    };
    let mut matches = matching(given, &values, intent);
    let error = match matches.as_slice() {
        [only] => return Ok(only.id.clone().unwrap_or_else(|| only.name.clone())),
        [] => {
            matches = values.iter().collect();
            if matches.len() > MAX_LISTED_VALUES {
                matches = nearest(given, matches, |value| &value.name, MAX_LISTED_VALUES);
            }
            Error::invalid(format!(
                "{given:?} is not among this library's {} {group}. Use a filter_value from candidates, or from get_library_filter_data.",
                values.len()
            ))
        }
        _ => Error::new(
            Code::Ambiguous,
            format!("{given:?} fits several {group}. Use one of candidates exactly."),
        ),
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
