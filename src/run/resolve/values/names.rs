//! Which of a run's shaders a name is meant for.
//!
//! A value reaches every constant, uniform and attribute of its name, but only one buffer or image.

use crate::api_names::BIND;
use crate::data::{Place, Store};
use crate::diagnostic::error;
use crate::run::resolve::PlanBuilder;
use crate::vulkan::resources::{ImageUses, Usage};
use crate::{Error, Result};

#[derive(Clone)]
pub struct Hit {
    pub scope: usize,
    pub pass: usize,
    pub place: Place,
}

impl Hit {
    fn is_output(&self) -> bool {
        self.scope % 2 == 1
    }

    fn is_depth(&self, store: &Store) -> bool {
        let image = store.memories[self.place.memory].image();
        image.is_some_and(|shape| shape.uses.contains(ImageUses::DEPTH_STENCIL_ATTACHMENT))
    }

    /// Whether a shader may change it.
    fn is_state(&self, store: &Store) -> bool {
        let memory = &store.memories[self.place.memory];
        memory.is_used
            && !memory.is_constant()
            && !matches!(memory.usage, Some(Usage::Uniform | Usage::Vertices))
    }
}

impl PlanBuilder<'_> {
    /// Where a path leads in each scope that has it. If it leads nowhere, that is the first one's error.
    pub fn hits(&mut self, path: &str) -> Result<Vec<Hit>> {
        let (mut hits, mut failure) = (Vec::new(), None);
        let scopes = self.store.scopes_of(path);
        for scope in scopes.iter().copied().chain(scopes.is_empty().then_some(0)) {
            self.store.scope = scope;
            match self.store.resolve(path) {
                Ok(place) => hits.push(Hit { scope, pass: self.pass_of[scope / 2], place }),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        failure.filter(|_| hits.is_empty()).map_or(Ok(hits), Err)
    }

    /// Of some hits, those that are to get a value. A draw's output or depth gets one only if nothing else can.
    pub fn hits_to_fill(&self, path: &str, mut hits: Vec<Hit>) -> Result<Vec<Hit>> {
        let is_drawn = |hit: &Hit| hit.is_output() || hit.is_depth(&self.store);
        if !hits.iter().all(is_drawn) {
            hits.retain(|hit| !is_drawn(hit));
        }
        // A vertex shader's attribute often has the name of a later fragment shader's input.
        let is_an_input = |hit: &Hit| self.store.memories[hit.place.memory].name.is_empty();
        let is_an_attribute = |hit: &Hit| {
            self.store.memories[hit.place.memory].usage == Some(Usage::Vertices) && !is_an_input(hit)
        };
        if hits.iter().any(is_an_attribute) {
            hits.retain(|hit| !is_an_input(hit));
        }
        let hits = distinct(&self.store, hits);
        self.check_one_state(path, &hits)?;
        Ok(hits)
    }

    /// What a path stands for after the run: the last draw's output, or else what a shader may have changed.
    pub fn hit_to_read(&mut self, path: &str) -> Result<Hit> {
        let hits = self.hits(path)?;
        if let Some(output) = hits.iter().rfind(|hit| hit.is_output()) {
            return Ok(output.clone());
        }
        let mut hits = distinct(&self.store, hits);
        // Depths and their copy are one image, and the copy has what a shader has stored.
        let memories = Vec::from_iter(hits.iter().map(|hit| hit.place.memory));
        hits.retain(|hit| {
            self.sharing.copy_of(hit.place.memory).is_none_or(|copy| !memories.contains(&copy.image))
        });
        self.check_one_state(path, &hits)?;
        let state = hits.iter().position(|hit| hit.is_state(&self.store));
        Ok(hits.swap_remove(state.unwrap_or(hits.len() - 1)))
    }

    fn check_one_state(&self, path: &str, hits: &[Hit]) -> Result<()> {
        let mut states = hits.iter().filter(|hit| hit.is_state(&self.store));
        match (states.next(), states.next()) {
            (Some(first), Some(second)) => Err(self.ambiguous(path, first, second)),
            _ => Ok(()),
        }
    }

    fn ambiguous(&self, path: &str, first: &Hit, second: &Hit) -> Error {
        let spell =
            |hit: &Hit| format!("`{}` in pass {}", self.store.memories[hit.place.memory].name, hit.pass);
        error!(Usage, "`{path}` is ambiguous: it stands for {} and for {}", spell(first), spell(second))
            .help(format!("use a name that only one has, or give one with {BIND}"))
    }
}

/// Passes that share a resource lead to one place. A runtime array stands for it, so that a value gives
/// it its length.
fn distinct(store: &Store, hits: Vec<Hit>) -> Vec<Hit> {
    let mut kept: Vec<Hit> = Vec::new();
    for hit in hits {
        let start = store.origin_of(&hit.place);
        match kept.iter_mut().find(|other| store.origin_of(&other.place) == start) {
            Some(other)
                if other.place.layout.runtime_array().is_none()
                    && hit.place.layout.runtime_array().is_some() =>
            {
                *other = hit
            }
            Some(_) => {}
            None => kept.push(hit),
        }
    }
    kept
}
