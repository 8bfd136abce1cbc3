//! What is stored: it opens in later releases, and outlasts kills, a full disk and a restore.

mod backup;
mod disconnect;
mod files;
mod household;
mod index_upkeep;
mod isolation;
mod kills;
mod outages;
mod privacy;
mod stored;
