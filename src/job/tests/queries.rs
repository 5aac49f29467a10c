//! However many steps measure a compressed file, it is decoded once.

use std::sync::Arc;

use super::support::*;
use crate::base::geometry::Size;
use crate::base::trace::{Phase, Trace};
use crate::codec;
use crate::filters::Step;
use crate::filters::tests::queries::GUIDED;
use crate::job::analyse::FileAnalyst;
use crate::job::lower;
use crate::raster::{Depth, Layout};
use crate::recipe::Recipe;
use crate::system::Workspace;
use crate::testing::files::read;
use crate::testing::steps::*;

fn stripes() -> Arc<crate::raster::Pixels> {
    picture(Size::new(400, 300), Layout::RGB8, |x, y, c| 0.2 + ((x / 7 + y / 9 + c) % 5) as f64 / 10.0)
}

#[test]
fn after_the_first_query_the_file_is_never_read_again() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["in.png", "in.tif"] {
        let input = saved(folder.path(), name, stripes(), &Default::default());
        let (picture, engine) = (codec::open(&input, None).unwrap(), engine(cpu(), 2));
        let workspace = Workspace { memory: 100_000, scratch: folder.path().into(), ..Workspace::default() };
        let analyst = FileAnalyst::new(&picture, &engine, &workspace, 0.0, 0);
        let mut chain = crate::filters::Chain::plain(picture.shape);
        lower(&mut chain, &parse("crop:margin=10|auto-levels"), &analyst).unwrap();

        std::fs::write(&input, "gone").unwrap();
        lower(
            &mut chain,
            &[parse("negative|heal:at=99/99,radius=9"), vec![Step::new(&GUIDED)]].concat(),
            &analyst,
        )
        .unwrap();
        engine.collect(&chain.schedule(Depth::U8), analyst.source().unwrap(), &workspace, 1.0).unwrap();
    }
}

#[test]
fn without_a_scratch_folder_it_is_decoded_again_to_the_same_result() {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) =
        (saved(folder.path(), "in.png", stripes(), &Default::default()), folder.path().join("out.tif"));
    let recipe = Recipe { steps: parse("auto-levels:2"), ..Recipe::default() };
    let trace = Arc::new(Trace::default());
    let mut resources =
        on_cpu(Workspace { memory: 1 << 20, scratch: input.join("nowhere"), ..Workspace::default() });
    resources.trace = Some(trace.clone());
    run(&input, &recipe, &output, &resources);
    assert!(*read(&output).bytes == *apply(cpu(), "auto-levels:2", &stripes()).bytes);
    let decoded: usize =
        trace.spans().iter().filter(|span| span.phase == Phase::Decode).map(|span| span.rect.area()).sum();
    assert_eq!(decoded, 2 * 400 * 300);
    assert!((resources.workspace.control.progress() - 1.0).abs() < 1e-6);
}
