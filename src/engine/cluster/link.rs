//! Messages between the ranks. Nothing else knows MPI.

use std::time::{Duration, Instant};

use mpi::Threading;
use mpi::environment::Universe;
use mpi::request::{LocalScope, Request};
use mpi::topology::{Process, SimpleCommunicator};
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Source};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

const HEAD: i32 = 0;
const WORDS: i32 = 1;

/// Of rows that go up and down. With two ranks, both go to the same one.
const HALOS: [i32; 2] = [2, 3];

/// MPI's own waits spin, on cores that the other ranks of a host have work for. Ours spin this long,
/// and then nap for a part of the time that they have waited.
const SPIN: Duration = Duration::from_micros(300);
const NAP_PART: u32 = 16;
const LONGEST_NAP: Duration = Duration::from_micros(500);

/// MPI is running while this lives.
pub(crate) struct Membership(Option<Universe>);

impl Drop for Membership {
    fn drop(&mut self) {
        // A proper end would wait for the other ranks. Without one, the launcher ends them.
        if std::thread::panicking() {
            std::mem::forget(self.0.take());
        }
    }
}

/// A process has one. Whichever thread holds it may call MPI.
pub(super) struct Link {
    pub rank: u32,
    pub ranks: u32,
}

fn wait_until(mut is_done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_done() {
        match started.elapsed() {
            waited if waited < SPIN => std::thread::yield_now(),
            waited => std::thread::sleep((waited / NAP_PART).min(LONGEST_NAP)),
        }
    }
}

fn with_rank<T>(rank: u32, work: impl FnOnce(Process) -> T) -> T {
    work(SimpleCommunicator::world().process_at_rank(rank as i32))
}

impl Link {
    pub fn open() -> Result<(Membership, Self)> {
        let refused =
            || Error::System("this MPI library takes calls from only one thread".to_owned());
        let (universe, threading) =
            mpi::initialize_with_threading(Threading::Serialized).ok_or_else(refused)?;
        let (rank, ranks) = (universe.world().rank() as u32, universe.world().size() as u32);
        let membership = Membership(Some(universe));
        if threading < Threading::Serialized {
            return Err(refused());
        }
        Ok((membership, Self { rank, ranks }))
    }

    /// Every rank gives a number. Each gets those of its host, and its own place among them.
    pub fn share_on_host(&mut self, number: u32) -> (Vec<u32>, usize) {
        let host = SimpleCommunicator::world().split_shared(self.rank as i32);
        let mut numbers = vec![0; host.size() as usize];
        host.all_gather_into(&number, &mut numbers[..]);
        (numbers, host.rank() as usize)
    }

    pub fn send(&mut self, to: u32, head: &impl Serialize, words: &[u64]) {
        let head = serde_json::to_vec(head).expect("a head has only plain data");
        with_rank(to, |process| {
            process.send_with_tag(&head[..], HEAD);
            process.send_with_tag(words, WORDS);
        });
    }

    pub fn receive<T: DeserializeOwned>(&mut self, from: u32) -> Result<(T, Vec<u64>)> {
        let (head, words) = with_rank(from, |process| {
            wait_until(|| process.immediate_probe_with_tag(HEAD).is_some());
            (
                process.receive_vec_with_tag::<u8>(HEAD).0,
                process.receive_vec_with_tag::<u64>(WORDS).0,
            )
        });
        let head = serde_json::from_slice(&head).map_err(|_| {
            Error::System(format!(
                "rank {from} runs another version of toruslife than rank {}",
                self.rank
            ))
        })?;
        Ok((head, words))
    }

    /// Swaps words with the ranks above and below, as many as it sends, while `work` runs. That gets a
    /// function to call now and then, because MPI moves data only inside its calls.
    pub fn swap_during<T>(
        &mut self,
        neighbours: [Option<u32>; 2],
        outgoing: [&[u64]; 2],
        work: impl FnOnce(&mut dyn FnMut()) -> T,
    ) -> ([Vec<u64>; 2], T) {
        let mut incoming = outgoing.map(|words| vec![0; words.len()]);
        let outcome = mpi::request::scope(|scope| {
            let mut pending: Vec<Request<[u64], &LocalScope>> = Vec::new();
            for (side, room) in incoming.iter_mut().enumerate() {
                let Some(rank) = neighbours[side] else { continue };
                pending.extend(with_rank(rank, |process| {
                    [
                        process.immediate_receive_into_with_tag(
                            scope,
                            &mut room[..],
                            HALOS[1 - side],
                        ),
                        process.immediate_send_with_tag(scope, outgoing[side], HALOS[side]),
                    ]
                }));
            }
            let mut is_done = || {
                pending = pending.drain(..).filter_map(|request| request.test().err()).collect();
                pending.is_empty()
            };
            let outcome = work(&mut || _ = is_done());
            wait_until(is_done);
            outcome
        });
        (incoming, outcome)
    }
}
