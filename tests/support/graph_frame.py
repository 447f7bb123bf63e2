"""Reading and clicking the graph, which is a canvas inside a frame."""

# The component keeps its vis network in a React hook, which is reached from the canvas's container.
_NETWORK = """(() => {
    const holder = document.querySelector('.vis-network')?.parentElement;
    let fiber = holder?.[Object.keys(holder).find(key => /^__react(InternalInstance|Fiber)/.test(key))];
    for (; fiber; fiber = fiber.return)
        for (const version of [fiber, fiber.alternate])
            for (let hook = version?.memoizedState; hook; hook = hook.next)
                if (hook.memoizedState?.canvasToDOM) return hook.memoizedState;
})()"""
_NODES = f"""() => {{
    const network = {_NETWORK};
    return network && network.body.data.nodes.get().map(node => ({{
        label: node.label.replaceAll('\\n', ' '), ...network.canvasToDOM(network.getPositions([node.id])[node.id])
    }}));
}}"""


def graph_frame(page):
    return page.locator("iframe[title*=agraph]")


def drawn_nodes(page, at_least=1):
    """Label to (x, y) within the frame, once that many nodes are drawn."""
    for _ in range(600):
        for frame in (frame for frame in page.frames if "agraph" in frame.url and not frame.is_detached()):
            try:
                nodes = frame.evaluate(_NODES) or []
            except Exception as error:  # the frame is replaced when the graph outgrows it
                if "detached" not in str(error) and "destroyed" not in str(error):
                    raise
                continue
            if len(nodes) >= at_least:
                return {node["label"]: (node["x"], node["y"]) for node in nodes}
        page.wait_for_timeout(100)
    raise AssertionError(f"fewer than {at_least} nodes were drawn")


def click_node(page, label):
    x, y = drawn_nodes(page)[label]
    graph_frame(page).click(position={"x": x, "y": y})
