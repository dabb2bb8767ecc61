//! Typed indices.

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            /// The id of the item at `index`.
            ///
            /// # Panics
            /// If `index` needs more than 32 bits; readers refuse such models.
            #[inline]
            pub fn new(index: usize) -> Self {
                Self(u32::try_from(index).expect("readers limit the size of a model"))
            }

            /// The position of the item in its list.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// An address: an index into [`Network::cells`](crate::Network::cells).
    CellId;
    /// An index into [`Network::clocks`](crate::Network::clocks).
    ClockId;
    /// An index into [`Process::edges`](crate::Process::edges).
    EdgeId;
    /// An index into [`Network::events`](crate::Network::events).
    EventId;
    /// A text in [`Sources`](crate::Sources).
    FileId;
    /// An index into [`Network::functions`](crate::Network::functions).
    FunctionId;
    /// An index into [`Process::locations`](crate::Process::locations).
    LocationId;
    /// An index into [`Network::processes`](crate::Network::processes).
    ProcessId;
}
