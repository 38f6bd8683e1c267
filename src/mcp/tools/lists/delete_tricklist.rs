use super::WhichList;
use crate::{
    mcp::tools::prelude::*,
    rider::lists::{DeleteList, DeletedList},
};

pub fn tool() -> Tool {
    About {
        name: DeleteList::TOOL,
        title: "Delete a list",
        toolset: Toolset::Lists,
        effect: Effect::Alters,
        description: "Delete a whole list with its tricks. To take only some tricks off, use \
                      update_tricklist.",
    }
    .runs(run)
}

async fn run(call: Call, list: WhichList) -> Result<Outcome<DeletedList>> {
    call.write(DeleteList(list.required()?)).await
}
