//! What the server does when Audiobookshelf, a speech provider or the component itself fails.

mod calls;
mod lane;
mod run;
mod spoilers;
mod traps;
mod verdict;
