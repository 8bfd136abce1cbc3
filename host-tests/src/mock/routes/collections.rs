//! Collections. Reads leave out the books that the caller may not see; answers to writes do not.

use serde_json::{Value, json};

use super::{Call, done, no_route, ok};
use crate::json::Json;
use crate::mock::exchange::{Outcome, Stop, require, validate};
use crate::mock::state::{Group, Item, Member, now};

/// `None` when every book is hidden.
fn expanded(call: &Call, collection: &Group, shown: impl Fn(&Item) -> bool) -> Option<Value> {
    let books = collection
        .members
        .iter()
        .filter_map(|member| call.state.item(&member.item));
    let books: Vec<_> = books
        .filter(|book| shown(book))
        .map(|book| book.expanded(call.state.version))
        .collect();
    (books.is_empty() == collection.members.is_empty()).then(|| {
        collection
            .record
            .clone()
            .with(Value::from_iter([("books", books)]))
    })
}

/// An untagged book escapes the tag rule here.
fn as_read(call: &Call, collection: &Group) -> Option<Value> {
    expanded(call, collection, |book| {
        call.user().allows_content(book) || book.labels("tags").is_empty()
    })
}

fn as_written(call: &Call, place: usize) -> Outcome {
    ok(expanded(call, &call.state.collections[place], |_| true).unwrap_or_default())
}

pub(super) fn list(call: &Call, library: Option<&str>) -> Vec<Value> {
    let wanted = |group: &&Group| {
        call.reaches(group.library()) && library.is_none_or(|id| id == group.library())
    };
    call.state
        .collections
        .iter()
        .filter(wanted)
        .filter_map(|collection| as_read(call, collection))
        .collect()
}

fn sent(call: &Call) -> Vec<Member> {
    call.request.body["books"]
        .texts()
        .into_iter()
        .map(Member::book)
        .collect()
}

/// The library's books among `members`, in the library's order.
fn known(call: &Call, library: &str, members: &[Member]) -> Vec<Member> {
    let ids = members.iter().map(|member| member.item.as_str());
    (call.state.items_among(ids))
        .filter(|item| item.library() == library && !item.is_podcast())
        .map(|book| Member::book(book.id()))
        .collect()
}

pub(super) fn create(call: &mut Call) -> Outcome {
    require(call.user().may("update"), 403)?;
    let body = &call.request.body;
    let (library, name, members) = (body["libraryId"].text(), call.name(), sent(call));
    validate(
        !name.is_empty() && !library.is_empty(),
        "Invalid collection data",
    )?;
    require(call.reaches(library), 403)?;
    validate(!members.is_empty(), "Invalid collection data. No books")?;
    validate(
        known(call, library, &members).len() == members.len(),
        "Invalid collection data. Invalid books",
    )?;
    let mut collection = Group::new(library, &name, members);
    collection.record["description"] =
        json!(body["description"].as_str().filter(|text| !text.is_empty()));
    call.state.collections.push(collection);
    as_written(call, call.state.collections.len() - 1)
}

pub(super) fn one(call: &mut Call, id: &str, route: &[&str]) -> Outcome {
    let request = call.request;
    let place = call
        .state
        .collections
        .iter()
        .position(|group| group.id() == id && call.reaches(group.library()));
    let place = place.ok_or(Stop::message(404, "Collection not found"))?;
    let mut collection = call.state.collections[place].clone();
    if request.method != "GET" {
        require(
            call.user()
                .may(if request.method == "DELETE" && route.is_empty() {
                    "delete"
                } else {
                    "update"
                }),
            403,
        )?;
    }
    match (request.method.as_str(), route) {
        ("GET", []) => return ok(as_read(call, &collection).ok_or(Stop::status(404))?),
        ("DELETE", []) => {
            call.state.collections.remove(place);
            return done();
        }
        ("PATCH", []) => update(call, &mut collection),
        ("POST", ["batch", "add"]) => add_many(call, &mut collection)?,
        ("POST", ["book"]) => add_one(call, &mut collection)?,
        ("POST", ["batch", "remove"]) => {
            let leaving = sent(call);
            if leaving.is_empty() {
                return Err(Stop::message(500, "Invalid request body"));
            }
            collection
                .members
                .retain(|member| !leaving.contains(member));
        }
        _ => return no_route(request),
    }
    call.state.collections[place] = collection;
    as_written(call, place)
}

/// The list of books only reorders.
fn update(call: &Call, collection: &mut Group) {
    let body = &call.request.body;
    if let Some(description) = body.get("description") {
        collection.record["description"] = description.clone();
    }
    if body["name"].is_string() {
        collection.record["name"] = json!(call.name());
    }
    collection.reorder(&sent(call));
    collection.record["lastUpdate"] = json!(now());
}

/// Skips unknown ids and loses the order.
fn add_many(call: &Call, collection: &mut Group) -> Result<(), Stop> {
    let sent = sent(call);
    validate(!sent.is_empty(), "Invalid request body")?;
    let mut books = known(call, collection.library(), &sent);
    validate(!books.is_empty(), "Invalid request body. No valid books")?;
    books.retain(|book| !collection.members.contains(book));
    collection.members.extend(books);
    Ok(())
}

fn add_one(call: &Call, collection: &mut Group) -> Result<(), Stop> {
    let book = call
        .state
        .item(call.request.body["id"].text())
        .ok_or(Stop::message(404, "Book not found"))?;
    validate(
        book.library() == collection.library(),
        "Book in different library",
    )?;
    let member = Member::book(book.id());
    validate(
        !collection.members.contains(&member),
        "Book already in collection",
    )?;
    collection.members.push(member);
    Ok(())
}
