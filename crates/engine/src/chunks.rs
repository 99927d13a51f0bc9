//! A vector that is cheap to copy, because copies share the chunks that neither has changed.

use std::rc::Rc;

const CHUNK: usize = 128;

#[derive(Clone, Debug)]
pub(crate) struct Chunks<T> {
    /// All but the last are full, and none is empty.
    chunks: Vec<Rc<Vec<T>>>,
    len: usize,
}

impl<T> Default for Chunks<T> {
    fn default() -> Self {
        Self { chunks: Vec::new(), len: 0 }
    }
}

impl<T: Clone> Chunks<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn push(&mut self, item: T) {
        match self.chunks.last_mut() {
            Some(last) if last.len() < CHUNK => Rc::make_mut(last).push(item),
            _ => self.chunks.push(Rc::new(vec![item])),
        }
        self.len += 1;
    }

    pub fn set(&mut self, index: usize, item: T) {
        Rc::make_mut(&mut self.chunks[index / CHUNK])[index % CHUNK] = item;
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
        self.chunks.truncate(self.len.div_ceil(CHUNK));
        if let Some(last) = self.chunks.last_mut().filter(|_| !self.len.is_multiple_of(CHUNK)) {
            Rc::make_mut(last).truncate(self.len % CHUNK);
        }
    }

    pub fn iter_from(&self, start: usize) -> impl DoubleEndedIterator<Item = &T> {
        (start..self.len).map(|index| &self[index])
    }

    /// The index of the first item that fails `before`. Searches outwards from the end, where most reads are.
    pub fn partition_point(&self, before: impl Fn(&T) -> bool) -> usize {
        let (mut low, mut high, mut step) = (0, self.len, 1);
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
        &self.chunks[index / CHUNK][index % CHUNK]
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
