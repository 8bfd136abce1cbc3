//! Uploads and downloads of library files.

use std::rc::Rc;

use futures_util::{StreamExt, stream};
use http::Method;
use serde::Deserialize;
use serde_json::json;

use crate::abs::client::Client;
use crate::abs::diagnosis::has_content_type;
use crate::abs::id::Id;
use crate::abs::lenient::{Object, field};
use crate::abs::route::Form;
use crate::abs::route::Route;
use crate::error::{Code, Error, Result};
use crate::outbound::{BodyError, Kind, Multipart};
use crate::ports::Body;

/// One file for a directory inside a library's folder. Audiobookshelf overwrites silently.
pub struct Upload {
    pub library: Id,
    pub folder: Id,
    pub directory: String,
    /// Without quotation marks or line breaks.
    pub name: String,
    pub length: u64,
    /// Called for each attempt.
    pub content: Rc<dyn Fn() -> Body>,
}

#[derive(Deserialize)]
struct PathStatus {
    #[serde(default, deserialize_with = "field")]
    exists: Option<bool>,
}

impl Object for PathStatus {
    fn is_recognizable(&self) -> bool {
        self.exists.is_some()
    }
}

#[derive(Deserialize)]
struct LibrarySettings {
    #[serde(default, deserialize_with = "field")]
    settings: Option<ScannerSettings>,
}

impl Object for LibrarySettings {
    fn is_recognizable(&self) -> bool {
        self.settings.is_some()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ScannerSettings {
    /// The sources of metadata that are switched on. Without the list, all are.
    #[serde(default, deserialize_with = "field")]
    metadata_precedence: Option<Vec<String>>,
}

impl Object for ScannerSettings {}

impl Client {
    /// Returns true if the library's scanner reads the `metadata.json` in a book's folder.
    pub async fn reads_metadata_files(&self, library: &Id) -> Result<bool> {
        let library: LibrarySettings = self.read(Route::library(library, "").fresh()).await?;
        let sources = library
            .settings
            .and_then(|scanner| scanner.metadata_precedence);
        Ok(sources.is_none_or(|sources| sources.iter().any(|source| source == "absMetadata")))
    }

    /// Returns an item's main ebook.
    pub async fn ebook(&self, item: &Id) -> Result<Vec<u8>> {
        self.ebook_at(format!("/api/items/{item}/ebook"), item)
            .await
    }

    /// Returns another of an item's ebooks, by the `ino` of its file.
    pub async fn supplementary_ebook(&self, item: &Id, file: &Id) -> Result<Vec<u8>> {
        self.ebook_at(format!("/api/items/{item}/ebook/{file}"), item)
            .await
    }

    async fn ebook_at(&self, path: String, item: &Id) -> Result<Vec<u8>> {
        let mut route = Route::get(path).about("ebook of library item", item);
        route.kind = Kind::Transfer;
        let reply = self.read_reply(&route).await?;
        // Or else the ebook would be blamed for a portal's page.
        if ["text/html", "application/json"]
            .iter()
            .any(|other| has_content_type(&reply, other))
        {
            return Err(self.diagnosis(&route).unexpected(&reply));
        }
        reply.body.map_err(|error| match error {
            BodyError::TooLarge => {
                let limit = Kind::Transfer.max_megabytes();
                Error::new(
                    Code::TooLarge,
                    format!("The ebook is over the limit of {limit} MB."),
                )
            }
            BodyError::Transport(error) => Error::new(
                Code::Unreachable,
                format!("The ebook could not be read: {error}."),
            ),
        })
    }

    pub async fn path_exists(&self, folder_path: &str, directory: &str) -> Result<bool> {
        let body = json!({"folderPath": folder_path, "directory": directory});
        let status: PathStatus = self
            .read(Route::post("/api/filesystem/pathexists", body))
            .await?;
        Ok(status.exists != Some(false))
    }

    pub async fn upload(&self, upload: Upload) -> Result<()> {
        let Upload {
            library,
            folder,
            directory,
            name,
            length,
            content,
        } = upload;
        let fields = [
            ("library", &*library),
            ("folder", &*folder),
            ("title", &*directory),
        ];
        let boundary = self.ports().random.id();
        let Multipart {
            media_type,
            before,
            after,
        } = Multipart::new(&boundary, &fields, &name, "application/octet-stream");
        let mut route = Route::new(Method::POST, "/api/upload").about("library", &library);
        route.kind = Kind::Transfer;
        route.form = Some(Form {
            media_type,
            length: length + (before.len() + after.len()) as u64,
            body: Box::new(move || {
                let pieces = [before.clone().into(), content(), after.clone().into()];
                Body::Stream(
                    stream::iter(pieces)
                        .flat_map(Body::into_stream)
                        .boxed_local(),
                )
            }),
        });
        self.write_without_result(route).await
    }
}
