//! The three views of a resource that every comparison is between.

/// One thing for each of the three views of a resource.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sides<T> {
    /// What Terraform remembered.
    pub state: T,
    /// What the refresh found.
    pub live: T,
    /// What apply would write.
    pub planned: T,
}

impl<T> Sides<T> {
    /// Converts each side, in the order state, live, planned.
    pub(crate) fn map<U>(self, mut each: impl FnMut(T) -> U) -> Sides<U> {
        Sides {
            state: each(self.state),
            live: each(self.live),
            planned: each(self.planned),
        }
    }

    /// Converts each side, unless one of them cannot be.
    pub(crate) fn try_map<U>(self, mut each: impl FnMut(T) -> Option<U>) -> Option<Sides<U>> {
        Some(Sides {
            state: each(self.state)?,
            live: each(self.live)?,
            planned: each(self.planned)?,
        })
    }

    pub(crate) fn as_ref(&self) -> Sides<&T> {
        Sides {
            state: &self.state,
            live: &self.live,
            planned: &self.planned,
        }
    }

    /// The sides in the order state, live, planned.
    pub(crate) fn each(&self) -> [&T; 3] {
        [&self.state, &self.live, &self.planned]
    }

    pub(crate) fn each_mut(&mut self) -> [&mut T; 3] {
        [&mut self.state, &mut self.live, &mut self.planned]
    }
}
