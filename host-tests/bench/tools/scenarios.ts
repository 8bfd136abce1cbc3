// The calls that are measured. A scenario leaves the library as it found it, so that it can be repeated.

import type { Library } from "../../js/servers.ts";
import { until } from "../../js/studio.ts";
import { http } from "../clients.ts";
import type { Result } from "./interfaces.ts";

export interface Caller {
  /** Measures a call, with its confirmation if it asks for one. `variant` tells a tool's rows apart. */
  call: (tool: string, args?: Result, variant?: string) => Promise<Result>;
  unmeasured: (tool: string, args?: Result) => Promise<Result>;
}

export type Scenario = (caller: Caller) => Promise<unknown>;

interface Named {
  id: string;
  name: string;
}

interface Item {
  id: string;
  media: { metadata: { title: string; authorName: string } };
}

/** Looks up what `mock --scale` has made. */
async function contents({ url, users, libraries }: Library) {
  const get = async <Reply>(path: string) => JSON.parse(await http(`${url}/api/${path}`, { authorization: `Bearer ${users.root.apiKey}` })) as Reply;
  const items = async (library: Pick<Named, "id">, query: string) => (await get<{ results: Item[] }>(`libraries/${library.id}/items?sort=addedAt&${query}`)).results;
  const idOf = (list: Named[], wanted: string) => list.find(({ name }) => name === wanted)?.id;
  const { authors, series } = await get<Record<"authors" | "series", Named[]>>(`libraries/${libraries.books.id}/filterdata`);
  const [book] = await items(libraries.books, "desc=1&limit=1");
  const [podcast] = await items(libraries.podcasts, "desc=1&limit=1");
  const { episodes } = (await get<{ media: { episodes: { id: string; title: string }[] } }>(`items/${String(podcast?.id)}`)).media;
  return {
    books: await items(libraries.books, "limit=500&page=1"),
    book: { library_item_id: book?.id },
    podcast: podcast?.id,
    episodes,
    author_id: idOf(authors, "Ada Fenn"),
    series_id: idOf(series, "The Salt Archive"),
    collection_id: idOf((await get<{ collections: Named[] }>("collections")).collections, "Favourites"),
    playlist_id: idOf((await get<{ playlists: Named[] }>("playlists")).playlists, "Queue"),
  };
}

export async function scenarios(mock: Library, scale: number): Promise<Scenario[]> {
  const { books, book, podcast, episodes, author_id, series_id, collection_id, playlist_id } = await contents(mock);
  const [library, podcasts] = [{ library_id: mock.libraries.books.id }, { library_id: mock.libraries.podcasts.id }];
  const episode = episodes[episodes.length >> 1];
  const ids = books.map(({ id }) => id);
  const entries = (list: string[]) => list.map((library_item_id) => ({ library_item_id }));
  // A third are as the library has them, a third have a typing error, and a third are not owned.
  const titles = books.slice(0, 100).map(({ media: { metadata: { title, authorName } } }, index) =>
    [`${title} by ${authorName}`, title.toLowerCase().slice(0, -2) + title.slice(-1), `Return to ${title}`][index % 3],
  );

  const reads: Parameters<Caller["call"]>[] = [
    ["list_libraries"],
    ["get_library", library],
    ["get_library_stats", library],
    ["get_library_filter_data", library],
    ["list_tags"],
    ["list_genres"],
    ["list_library_items", library],
    ["list_library_items", { ...library, filter_group: "progress", filter_value: "finished" }, "finished"],
    ["get_library_item", book],
    ["get_library_item", { library_item_id: "the long voyage" }, "by title"],
    ["get_library_item", { library_item_id: podcast }, "a podcast"],
    ["get_item_chapters", book],
    ["get_cover", { library_item_id: mock.books.scarlet }],
    ["search_library", { q: "winter" }],
    ["search_library", { q: "the long voyge" }, "misspelled"],
    ["find_books", { status: "not_started", max_hours: 12, genres: ["fantasy"] }],
    ["find_books", { text: "secret river" }, "text"],
    ["find_books", { sort: "series" }, "by series"],
    ["find_books", { group_by: "author" }, "grouped"],
    ["check_owned", { titles }, "100 titles"],
    ["get_series_progress"],
    ["recommend_books"],
    ["recommend_books", { like: ids[1] }, "like a book"],
    ["find_episodes", { status: "not_started" }],
    ["find_episodes", { text: "secret river" }, "text"],
    ["find_duplicates"],
    ["get_personalized_shelves", library],
    ["list_series", library],
    ["get_series", { series_id }],
    ["list_authors", library],
    ["get_author", { author_id, include_items: true }],
    ["get_author", { author_id: "ada fenn" }, "by name"],
    ["get_podcast_episode", { library_item_id: podcast, episode_id: episode?.id }],
    ["get_podcast_episode", { library_item_id: "harbour hour", episode_id: episode?.title }, "by title"],
    ["list_recent_episodes", podcasts],
    ["list_items_in_progress"],
    ["get_media_progress", book],
    ["read_book"],
    ["search_book", { ...book, q: "Captain Hollis" }],
    ["search_book", { ...book, q: "Holliss" }, "misspelled"],
    ["get_listening_stats"],
    ["get_listening_stats", { from: daysAgo(60), to: daysAgo(30) }, "a month"],
    ["get_year_stats", { year: 2025 }],
    ["list_listening_sessions"],
    ["list_bookmarks"],
    ["list_collections"],
    ["get_collection", { collection_id }],
    ["list_playlists"],
    ["get_playlist", { playlist_id }],
    ["get_me"],
    ["get_server_status"],
    ["list_providers"],
    ["list_voices"],
  ];

  const undoing = (tool: string, args: Result, variant: string): Scenario => async ({ call }) =>
    call("undo_progress", { undo_token: (await call(tool, args, variant)).undoToken }, variant);

  return [
    ...reads.map((read): Scenario => ({ call }) => call(...read)),
    ({ call }) => call("send_ebook", book),
    async ({ call, unmeasured }) => {
      await call("hide_series", { series_id });
      await unmeasured("hide_series", { series_id, hidden: false });
    },
    undoing("set_media_progress", { move_by: "-20m" }, "the last book"),
    undoing("set_media_progress", { ...book, passage: "Hollis counted 17 lanterns on the quay" }, "a passage"),
    undoing("mark_finished", { series: "The Salt Archive" }, "a series"),
    undoing("mark_finished", { podcast, keep_newest: episodes.length - 10 * scale }, "episodes"),
    undoing("mark_finished", { items: episodes.slice(0, 10 * scale).map(({ title }) => ({ library_item_id: podcast, episode_id: title })) }, "episodes by title"),
    async ({ call, unmeasured }) => {
      const { id } = await unmeasured("set_media_progress", { library_item_id: mock.books.emma, current_time: 600 });
      await call("delete_media_progress", { media_progress_id: id });
    },
    async ({ call }) => {
      const place = { ...book, time: 3600.5 };
      await call("create_bookmark", { ...place, title: "The quay" });
      await call("update_bookmark", { ...place, title: "The lanterns" });
      await call("delete_bookmark", place);
    },
    async ({ call }) => {
      const { id } = await call("create_collection", { ...library, name: "New", library_item_ids: ids.slice(3, 3 + 20 * scale) });
      await call("add_books_to_collection", { collection_id: id, library_item_ids: ids.slice(0, 3) });
      await call("update_collection", { collection_id: id, move: "#-1", to_position: 1 });
      await call("remove_books_from_collection", { collection_id: id, library_item_ids: ids.slice(0, 3) });
      await call("delete_collection", { collection_id: id });
    },
    async ({ call }) => {
      const { id } = await call("create_playlist", { ...library, name: "New", items: entries(ids.slice(3, 3 + 20 * scale)) });
      await call("add_items_to_playlist", { playlist_id: id, items: entries(ids.slice(0, 3)) });
      await call("update_playlist", { playlist_id: id, move: "#-1", to_position: 1 });
      await call("remove_items_from_playlist", { playlist_id: id, items: entries(ids.slice(0, 3)) });
      await call("delete_playlist", { playlist_id: id });
    },
    async ({ call, unmeasured }) => {
      const text = books.slice(0, 50 * scale).map(({ media: { metadata } }) => `${metadata.authorName} wrote "${metadata.title}", and it is on the shelf.`);
      const { documentId } = await call("add_document", { title: "Notes", text: text.join("\n\n") }, "a text");
      await unmeasured("delete_document", { document_id: documentId });
    },
    async ({ call, unmeasured }) => {
      const document = { document_id: (await call("add_document", book, "an EPUB")).documentId };
      await call("list_documents");
      const audiobook = { audiobook_id: (await call("create_audiobook", { ...document, chapter: 2 }, "a chapter")).audiobookId };
      await until("the audiobook is ready", async () => (await unmeasured("get_audiobook", audiobook)).status === "ready");
      await call("get_audiobook", audiobook);
      await call("delete_audiobook", audiobook);
      await call("delete_document", document);
    },
  ];
}

function daysAgo(days: number): string {
  return new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);
}
