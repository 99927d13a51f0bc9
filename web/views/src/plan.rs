//! Has the worker add a reassignment plan to a scenario, since it holds the readers of Kafka's formats.

pub use isrlab_protocol::plan::{Reply, Request};
use yew::Callback;

use crate::worker::Worker;

/// A request under way. Dropping it cancels it.
pub struct Pending {
    _worker: Worker,
}

pub fn add(request: Request, onreply: Callback<Reply>) -> Result<Pending, String> {
    let worker = Worker::start(Callback::from(move |reply| match reply {
        isrlab_protocol::Reply::Plan(reply) => onreply.emit(reply),
        isrlab_protocol::Reply::Failed(why) => onreply.emit(Reply::Refused(why)),
        _ => {}
    }))?;
    worker.ask(&isrlab_protocol::Request::Plan(request))?;
    Ok(Pending { _worker: worker })
}
