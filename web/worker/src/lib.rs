//! What the page's Web Worker runs: it answers the requests of [`isrlab_protocol`].

mod cluster;
mod hunt;
mod incident;

use isrlab_protocol::{Reply, Request, plan};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = postMessage)]
    fn post_message(message: JsValue);
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Server {
    cluster: cluster::Session,
    incident: incident::Session,
}

#[wasm_bindgen]
impl Server {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Posts the replies to a request, or throws why there are none.
    pub fn answer(&mut self, request: JsValue) -> Result<(), String> {
        let request = serde_wasm_bindgen::from_value(request)
            .map_err(|error| format!("The page and its worker do not match. Reload the page. ({error})"))?;
        match request {
            Request::Cluster(request) => post(&Reply::Cluster(self.cluster.answer(request)?)),
            Request::Incident(request) => self.incident.answer(request, &|reply| post(&Reply::Incident(reply))),
            Request::Plan(request) => post(&Reply::Plan(add_plan(&request))),
            Request::Hunt(request) => hunt::search(&request, &|reply| post(&Reply::Hunt(reply))),
        }
    }
}

fn add_plan(request: &plan::Request) -> plan::Reply {
    let pasted = isrlab_import::Source { name: "", text: &request.plan };
    match isrlab_import::add_plan(&request.scenario, pasted, request.at, request.throttle) {
        Ok(isrlab_import::Planned { scenario, account }) => plan::Reply::Added { scenario, account },
        Err(why) => plan::Reply::Refused(why),
    }
}

fn post(reply: &Reply) -> Result<(), String> {
    serde_wasm_bindgen::to_value(reply).map(post_message).map_err(|error| error.to_string())
}
