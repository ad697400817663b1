//! A sparse table with an entry for each granule of memory.

use rustc_hash::FxHashMap;

use super::stream::Touch;
use crate::passes::sanitize::Catalog;

const PAGE_CELLS: usize = 64;
/// Neighbouring accesses mostly fall on a few pages, which this spares a hash each.
const RECENT_PAGES: usize = 256;

/// A granule of a region of a space.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    pub space: u32,
    pub region: u32,
    pub granule: u32,
}

impl Address {
    pub fn offset(self, catalog: &Catalog) -> u32 {
        self.granule.wrapping_mul(catalog.spaces[self.space as usize].granule)
    }
}

/// Calls `visit` for each granule that a touch covers.
#[inline(always)]
pub fn for_each_address(catalog: &Catalog, touch: Touch, mut visit: impl FnMut(Address)) {
    let access = touch.access(catalog);
    let size = catalog.spaces[access.space].granule;
    let in_granules =
        |units: u32| if size.is_power_of_two() { units >> size.trailing_zeros() } else { units / size };
    let first =
        Address { space: access.space as u32, region: touch.region, granule: in_granules(touch.offset) };
    // Most accesses are of one scalar.
    if matches!(&access.runs[..], [only] if *only == (0..size)) {
        return visit(first);
    }
    for run in &access.runs {
        for granule in in_granules(run.start)..in_granules(run.end) {
            visit(Address { granule: first.granule.wrapping_add(granule), ..first });
        }
    }
}

pub struct Cells<T> {
    cells: Vec<T>,
    /// Where each page starts among the cells.
    pages: FxHashMap<Address, usize>,
    recent: Vec<Option<(Address, usize)>>,
}

impl<T> Default for Cells<T> {
    fn default() -> Self {
        Self { cells: Vec::new(), pages: FxHashMap::default(), recent: vec![None; RECENT_PAGES] }
    }
}

impl<T: Clone + Default> Cells<T> {
    #[inline(always)]
    pub fn get(&mut self, address: Address) -> &mut T {
        let page = Address { granule: address.granule / PAGE_CELLS as u32, ..address };
        let slot = page.granule.wrapping_add(page.space.wrapping_mul(67)) as usize % RECENT_PAGES;
        let start = match self.recent[slot] {
            Some((recent, start)) if recent == page => start,
            _ => self.recent[slot].insert((page, Self::find(&mut self.cells, &mut self.pages, page))).1,
        };
        &mut self.cells[start + address.granule as usize % PAGE_CELLS]
    }

    #[inline(never)]
    fn find(cells: &mut Vec<T>, pages: &mut FxHashMap<Address, usize>, page: Address) -> usize {
        *pages.entry(page).or_insert_with(|| {
            cells.resize(cells.len() + PAGE_CELLS, T::default());
            cells.len() - PAGE_CELLS
        })
    }

    pub fn clear(&mut self) {
        if !self.cells.is_empty() {
            self.cells.clear();
            self.pages.clear();
            self.recent.fill(None);
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.cells[..])
    }
}
