//! A list that keeps all but its newest items as a few bytes each, so that a calm stretch of a run costs next to nothing.
//!
//! An item is a row of integers. A chunk of rows is stored column by column, as runs of equal differences.

use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use crate::chunks::Chunks;

const CHUNK: usize = 256;
/// The newest items stay as they are, since that is where nearly all reads and edits go.
const KEPT: usize = 32;

/// What a [`Packed`] list can hold.
pub trait Row: Clone {
    const WIDTH: usize;

    /// Appends its `WIDTH` numbers, each within ±2^60, or returns false if they cannot describe it. Rows with the same
    /// first number should be alike.
    fn write(&self, numbers: &mut Vec<i64>) -> bool;

    fn read(numbers: &[i64]) -> Self;

    /// What [`Packed::count_up_to`] searches by.
    fn keys(&self) -> [i64; 2] {
        [0; 2]
    }

    /// The few items that can stand for all of a chunk, if there are such.
    fn outline(_chunk: &[Self]) -> Vec<Self> {
        Vec::new()
    }
}

impl Row for [i64; 2] {
    const WIDTH: usize = 2;

    fn write(&self, numbers: &mut Vec<i64>) -> bool {
        numbers.extend_from_slice(self);
        true
    }

    fn read(numbers: &[i64]) -> Self {
        [numbers[0], numbers[1]]
    }

    fn keys(&self) -> [i64; 2] {
        *self
    }
}

/// Cheap to copy, because copies share their chunks.
#[derive(Clone, Debug)]
pub struct Packed<T> {
    chunks: Chunks<Rc<Chunk<T>>>,
    tail: Vec<T>,
    /// The chunks that hold their items as they are. Each is tried again in its turn.
    unpacked: RefCell<VecDeque<usize>>,
}

#[derive(Clone, Debug)]
struct Chunk<T> {
    first_keys: [i64; 2],
    /// The rows and then their outline. Empty while a row does not fit, or after an edit.
    bytes: Box<[u8]>,
    outline_at: u32,
    items: OnceCell<Box<[T]>>,
}

impl<T: Row> Chunk<T> {
    fn of(items: &[T]) -> Option<Self> {
        let mut bytes = Vec::with_capacity(4 * CHUNK);
        pack(items, &mut bytes)?;
        let outline_at = bytes.len() as u32;
        pack(&T::outline(items), &mut bytes)?;
        Some(Self { first_keys: items[0].keys(), bytes: bytes[..].into(), outline_at, items: OnceCell::new() })
    }

    fn to_vec(&self) -> Vec<T> {
        self.items.get().map_or_else(|| unpack(&self.bytes), |items| items.to_vec())
    }
}

impl<T> Default for Packed<T> {
    fn default() -> Self {
        Self { chunks: Chunks::default(), tail: Vec::new(), unpacked: RefCell::default() }
    }
}

impl<T: Row> Packed<T> {
    #[inline]
    pub fn len(&self) -> usize {
        self.tail_start() + self.tail.len()
    }

    pub fn is_empty(&self) -> bool {
        self.tail.is_empty()
    }

    #[inline]
    fn tail_start(&self) -> usize {
        self.chunks.len() * CHUNK
    }

    #[inline]
    pub fn last(&self) -> Option<&T> {
        self.tail.last()
    }

    #[inline]
    pub fn push(&mut self, item: T) {
        self.tail.push(item);
        if self.tail.len() == CHUNK + KEPT {
            self.seal();
        }
    }

    fn seal(&mut self) {
        // Twice, so that chunks are packed again faster than new ones come.
        self.pack_again();
        self.pack_again();
        let items = &self.tail[..CHUNK];
        let chunk = Chunk::of(items).unwrap_or_else(|| {
            self.unpacked.get_mut().push_back(self.chunks.len());
            Chunk {
                first_keys: items[0].keys(),
                bytes: Box::new([]),
                outline_at: 0,
                items: Box::<[T]>::from(items).into(),
            }
        });
        self.chunks.push(Rc::new(chunk));
        self.tail.drain(..CHUNK);
        self.tail.shrink_to(CHUNK + KEPT);
    }

    fn pack_again(&mut self) {
        let Some(index) = self.unpacked.get_mut().pop_front().filter(|&index| index < self.chunks.len()) else {
            return;
        };
        match self.chunks[index].items.get().map(|items| Chunk::of(items)) {
            Some(Some(chunk)) => self.chunks.set(index, Rc::new(chunk)),
            Some(None) => self.unpacked.get_mut().push_back(index),
            None => {}
        }
    }

    /// An old item's chunk stays unpacked until the list has grown, so a long scan should use [`Self::copies_from`].
    #[inline]
    pub fn get(&self, index: usize) -> &T {
        match index.checked_sub(self.tail_start()) {
            Some(index) => &self.tail[index],
            None => &self.items_of(index / CHUNK)[index % CHUNK],
        }
    }

    fn items_of(&self, index: usize) -> &[T] {
        let chunk = &self.chunks[index];
        chunk.items.get_or_init(|| {
            self.unpacked.borrow_mut().push_back(index);
            unpack(&chunk.bytes).into()
        })
    }

    /// An edit must leave the item's keys as they are.
    #[inline]
    pub fn get_mut(&mut self, index: usize) -> &mut T {
        match index.checked_sub(self.tail_start()) {
            Some(index) => &mut self.tail[index],
            None => &mut self.open(index / CHUNK)[index % CHUNK],
        }
    }

    fn open(&mut self, index: usize) -> &mut [T] {
        if self.chunks[index].items.get().is_none() {
            self.pack_again();
            self.items_of(index);
        }
        let chunk = Rc::make_mut(self.chunks.get_mut(index));
        (chunk.bytes, chunk.outline_at) = (Box::new([]), 0);
        chunk.items.get_mut().map_or(&mut [], |items| items)
    }

    pub fn truncate(&mut self, len: usize) {
        // The tail is empty only if the list is.
        let last_chunk = len.saturating_sub(1) / CHUNK;
        if last_chunk < self.chunks.len() {
            self.tail = self.chunks[last_chunk].to_vec();
            self.chunks.truncate(last_chunk);
        }
        self.tail.truncate(len - self.tail_start());
    }

    /// The items from `start` on. It leaves nothing unpacked.
    #[inline]
    pub fn copies_from(&self, start: usize) -> impl DoubleEndedIterator<Item = T> {
        self.copies(start..self.len())
    }

    pub(crate) fn copies(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = T> {
        let mut at_hand = (usize::MAX, Vec::new());
        range.map(move |index| {
            if index >= self.tail_start() || self.chunks[index / CHUNK].items.get().is_some() {
                return self.get(index).clone();
            }
            if at_hand.0 != index / CHUNK {
                at_hand = (index / CHUNK, self.chunks[index / CHUNK].to_vec());
            }
            at_hand.1[index % CHUNK].clone()
        })
    }

    /// All items, a stretch at a time, each with whether it is only an outline. One that `suffices` stands for its chunk.
    pub fn outlines(&self, suffices: impl Fn(&[T]) -> bool) -> impl Iterator<Item = (Vec<T>, bool)> {
        let chunks = self.chunks.iter_from(0).map(move |chunk| {
            let outline = unpack(&chunk.bytes[chunk.outline_at as usize..]);
            if !outline.is_empty() && suffices(&outline) { (outline, true) } else { (chunk.to_vec(), false) }
        });
        chunks.chain([(self.tail.clone(), false)])
    }

    /// How many items have a key number `which` of at most `bound`. That key must not fall.
    #[inline]
    pub fn count_up_to(&self, which: usize, bound: i64) -> usize {
        let is_within = |item: &T| item.keys()[which] <= bound;
        // Most reads are of the very last items.
        let newest = self.tail.len().saturating_sub(4);
        if let Some(last) = self.tail[newest..].iter().rposition(is_within) {
            return self.tail_start() + newest + last + 1;
        }
        if self.tail.first().is_none_or(is_within) {
            return self.tail_start() + self.tail.partition_point(is_within);
        }
        let index = self.chunks.partition_point(|chunk| chunk.first_keys[which] <= bound).checked_sub(1);
        index.map_or(0, |index| index * CHUNK + self.items_of(index).partition_point(is_within))
    }
}

fn pack<T: Row>(items: &[T], bytes: &mut Vec<u8>) -> Option<()> {
    let mut numbers = Vec::with_capacity(items.len() * T::WIDTH);
    items.iter().all(|item| item.write(&mut numbers)).then(|| encode(&numbers, T::WIDTH, bytes))
}

fn unpack<T: Row>(bytes: &[u8]) -> Vec<T> {
    decode(bytes, T::WIDTH).chunks(T::WIDTH).map(T::read).collect()
}

/// The number that another is told as a difference from: that of one `period` before, or else of the row before.
#[inline]
fn earlier(numbers: &[i64], index: usize, period: usize, width: usize) -> i64 {
    index.checked_sub(period).or(index.checked_sub(width)).map_or(0, |index| numbers[index])
}

fn encode(numbers: &[i64], width: usize, bytes: &mut Vec<u8>) {
    let mut put = |mut value: u64| {
        while value >= 0x80 {
            bytes.push(value as u8 | 0x80);
            value >>= 7;
        }
        bytes.push(value as u8);
    };
    if numbers.is_empty() {
        return;
    }
    // Producers that take turns repeat a pattern of several rows.
    let period = (width..numbers.len()).step_by(width).find(|&index| numbers[index] == numbers[0]).unwrap_or(width);
    put(numbers.len() as u64);
    put(period as u64);
    let difference = |index: usize| numbers[index] - earlier(numbers, index, period, width);
    for mut index in 0..width {
        while index < numbers.len() {
            let (step, mut count) = (difference(index), 1);
            index += width;
            while index < numbers.len() && difference(index) == step {
                (index, count) = (index + width, count + 1);
            }
            put(((step << 1 ^ step >> 63) as u64) << 1 | u64::from(count > 1));
            if count > 1 {
                put(count);
            }
        }
    }
}

fn decode(bytes: &[u8], width: usize) -> Vec<i64> {
    let mut bytes = bytes.iter();
    let mut take = || {
        let (mut value, mut shift) = (0, 0);
        for &byte in &mut bytes {
            (value, shift) = (value | u64::from(byte & 0x7f) << shift, shift + 7);
            if byte < 0x80 {
                break;
            }
        }
        value
    };
    let (mut numbers, period) = (vec![0; take() as usize], take() as usize);
    for mut index in 0..width {
        while index < numbers.len() {
            let token = take();
            let step = (token >> 2) as i64 ^ -((token >> 1 & 1) as i64);
            for _ in 0..if token & 1 == 1 { take() } else { 1 } {
                numbers[index] = earlier(&numbers, index, period, width) + step;
                index += width;
            }
        }
    }
    numbers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_behaves_as_a_vector_and_a_copy_keeps_its_items() {
        let mut seed = 1_u64;
        let mut draw = |below: usize| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (seed >> 33) as usize % below
        };
        let (mut packed, mut plain) = (Packed::<[i64; 2]>::default(), Vec::new());
        for round in 0..200 {
            let copies = (packed.clone(), plain.clone());
            for _ in 0..draw(900) {
                let item = [(draw(1 + round % 5) as i64 - 2) << (round % 50), plain.len() as i64 / 2 * 7];
                packed.push(item);
                plain.push(item);
            }
            let index = draw(plain.len());
            (packed.get_mut(index)[0], plain[index][0]) = (-1, -1);
            let len = plain.len().saturating_sub(draw(500)) / [1, CHUNK][round % 2] * [1, CHUNK][round % 2];
            packed.truncate(len);
            plain.truncate(len);
            let bound = draw(4 * len + 2) as i64 - 1;
            assert_eq!(packed.count_up_to(1, bound), plain.partition_point(|item| item[1] <= bound));
            assert_eq!(packed.last(), plain.last());
            assert!(packed.copies_from(0).eq(plain.iter().copied()));
            assert!(copies.0.copies_from(0).rev().eq(copies.1.into_iter().rev()));
        }
    }

    #[test]
    fn rows_that_take_turns_cost_a_few_bytes_a_chunk() {
        let rows: Vec<_> = (0..CHUNK as i64).map(|index| [index % 3, index % 3 * 1_000 + index / 3]).collect();
        assert!(Chunk::of(&rows).unwrap().bytes.len() < 20);
    }
}
