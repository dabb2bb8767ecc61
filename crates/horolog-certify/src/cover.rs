//! The states of a complete search as an invariant.

use std::io::{self, Write};

use horolog_evidence::network::{
    Bound, ClockBounds, Field, FrameRecord, Nodes, Opening, Record, Writer,
};
use horolog_timed::{ClockFrame, Cover};

pub(crate) fn frame_record(frame: &ClockFrame) -> FrameRecord {
    let clocks = frame.clocks.iter().map(|&(clock, it)| {
        (clock.into(), ClockBounds { lower: it.lower.max(-1), upper: it.upper.max(-1) })
    });
    let cuts = frame.cuts.iter().map(|cut| {
        let code = Bound::code(Some((cut.bound.constant(), cut.bound.is_strict())));
        (cut.left.into(), cut.right.into(), code)
    });
    FrameRecord { clocks: clocks.collect(), cuts: cuts.collect() }
}

pub(crate) fn write(cover: &Cover, writer: &mut Writer<impl Write>) -> io::Result<()> {
    let field = |&(cell, (word, shift, bits, zero))| (cell, Field { word, shift, bits, zero });
    let (fields, key_words) = (cover.fields.iter().map(field).collect(), cover.key_words);
    writer.put(&Record::Invariant(Opening { fields, key_words, period: 1 }))?;
    cover.frames.iter().try_for_each(|frame| writer.put(&Record::Frame(frame_record(frame))))?;
    cover.for_each_zone(|zone| {
        let mut codes = Vec::with_capacity((zone.clocks() + 1).pow(2));
        zone.list_bounds(&mut codes, |bound| {
            Bound::code(bound.is_finite().then(|| (bound.constant(), bound.is_strict())))
        });
        writer.put(&Record::Zone(codes))
    })?;
    let keys = cover.keys.chunks(Nodes::BATCH * key_words);
    for (keys, states) in keys.zip(cover.states.chunks(Nodes::BATCH)) {
        let (frames, zones) = states.iter().copied().unzip();
        let nodes = Nodes { keys: keys.into(), frames, zones, numbers: Vec::new() };
        writer.put(&Record::Nodes(nodes))?;
    }
    Ok(())
}
