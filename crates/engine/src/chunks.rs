//! A vector that is cheap to copy, because copies share the chunks that neither has changed.

use std::rc::Rc;

const CHUNK: usize = 64;

#[derive(Clone, Debug)]
pub(crate) struct Chunks<T> {
    full: Vec<Rc<[T]>>,
    /// Less than a chunk. It is this copy's own, since that is where writes and most reads go.
    tail: Vec<T>,
}

impl<T> Default for Chunks<T> {
    fn default() -> Self {
        Self { full: Vec::new(), tail: Vec::new() }
    }
}

impl<T: Clone> Chunks<T> {
    pub fn len(&self) -> usize {
        self.full.len() * CHUNK + self.tail.len()
    }

    pub fn push(&mut self, item: T) {
        self.tail.push(item);
        if self.tail.len() == CHUNK {
            self.full.push(self.tail.drain(..).collect());
        }
    }

    pub fn set(&mut self, index: usize, item: T) {
        *self.get_mut(index) = item;
    }

    pub fn get_mut(&mut self, index: usize) -> &mut T {
        &mut self.full.get_mut(index / CHUNK).map_or(&mut self.tail[..], Rc::make_mut)[index % CHUNK]
    }

    pub fn truncate(&mut self, len: usize) {
        if let Some(last) = self.full.get(len / CHUNK) {
            self.tail = last.to_vec();
            self.full.truncate(len / CHUNK);
        }
        self.tail.truncate(len - self.full.len() * CHUNK);
    }

    pub fn iter_from(&self, start: usize) -> impl DoubleEndedIterator<Item = &T> {
        (start..self.len()).map(|index| &self[index])
    }

    /// The index of the first item that fails `before`. Searches outwards from the end, where most reads are.
    pub fn partition_point(&self, before: impl Fn(&T) -> bool) -> usize {
        let (mut low, mut high, mut step) = (0, self.len(), 1);
        while low < high {
            let probe = high.saturating_sub(step).max(low + (high - low) / 2);
            if before(&self[probe]) {
                low = probe + 1;
            } else {
                high = probe;
            }
            step = step.saturating_mul(2);
        }
        low
    }
}

impl<T> std::ops::Index<usize> for Chunks<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.full.get(index / CHUNK).map_or(&self.tail[..], |chunk| chunk)[index % CHUNK]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_keeps_its_items_when_the_original_changes() {
        let mut original = Chunks::default();
        (0..300).for_each(|n| original.push(n));
        let copy = original.clone();
        original.truncate(130);
        original.push(-1);
        original.set(3, -2);
        assert!(copy.iter_from(0).copied().eq(0..300));
        assert_eq!((original.len(), original[3], original[129], original[130]), (131, -2, 129, -1));
        for bound in 0..=300 {
            assert_eq!(copy.partition_point(|n| *n < bound), bound as usize);
        }
    }
}
