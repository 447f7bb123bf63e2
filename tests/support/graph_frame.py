"""Reading and clicking the graph, which is a canvas inside a frame."""

from itertools import combinations

# The component keeps its vis network in a React hook, which is reached from the canvas's container.
_NETWORK = """(() => {
    const holder = document.querySelector('.vis-network')?.parentElement;
    let fiber = holder?.[Object.keys(holder).find(key => /^__react(InternalInstance|Fiber)/.test(key))];
    for (; fiber; fiber = fiber.return)
        for (const version of [fiber, fiber.alternate])
            for (let hook = version?.memoizedState; hook; hook = hook.next)
                if (hook.memoizedState?.canvasToDOM) return hook.memoizedState;
})()"""
_DRAWN = f"""() => {{
    const network = {_NETWORK};
    const inFrame = (x, y) => Object.values(network.canvasToDOM({{x, y}}));
    return network && network.body.data.nodes.get().filter(node => node.label).map(node => {{
        const {{width, height}} = network.body.nodes[node.id].shape;
        return {{
            label: node.name ?? node.label, text: node.label, ends: node.ends ?? null, at: inFrame(node.x, node.y),
            box: [-0.5, 0.5].flatMap(side => inFrame(node.x + side * width, node.y + side * height)),
        }};
    }});
}}"""


def graph_frame(page):
    return page.locator("iframe[title*=agraph]")


def drawn(page, at_least=1):
    """Every label and mark with its place and box within the frame, once that many concepts are drawn."""
    for _ in range(2000):
        for frame in (frame for frame in page.frames if "agraph" in frame.url and not frame.is_detached()):
            try:
                items = frame.evaluate(_DRAWN) or []
            except Exception as error:  # another run has another frame
                if "detached" not in str(error) and "destroyed" not in str(error):
                    raise
                continue
            if sum(not item["ends"] for item in items) >= at_least:
                return items
        page.wait_for_timeout(30)
    raise AssertionError(f"fewer than {at_least} nodes were drawn")


def drawn_nodes(page, at_least=1):
    """Name to (x, y) within the frame."""
    return {item["label"]: item["at"] for item in drawn(page, at_least) if not item["ends"]}


def wait_for_node(page, name):
    while name not in drawn_nodes(page):
        page.wait_for_timeout(20)


def drawn_marks(page):
    """The names of an arrow's two ends, to its mark."""
    return {tuple(item["ends"]): item for item in drawn(page) if item["ends"]}


def click_at(page, place):
    graph_frame(page).click(position=dict(zip("xy", place, strict=True)))


def click_node(page, label):
    click_at(page, drawn_nodes(page)[label])


def cut_off(page):
    """The labels and marks that are not wholly within both the picture and the window."""
    items, frame = drawn(page), graph_frame(page).bounding_box()
    picture = page.locator(".st-key-canvas").bounding_box()
    left, top = picture["x"] - frame["x"], picture["y"] - frame["y"]
    right, bottom = left + picture["width"], min(top + picture["height"], page.viewport_size["height"] - frame["y"])
    return [
        item["label"]
        for item in items
        for x0, y0, x1, y1 in [item["box"]]
        if not (left <= x0 and top <= y0 and x1 <= right and y1 <= bottom)
    ]


def overlapping(items):
    """The pairs of labels that overlap, or with a mark's middle inside a label."""

    def box(item):
        return [*item["at"], *item["at"]] if item["ends"] else item["box"]

    def meet(a, b):
        return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]

    return [(a["label"], b["label"]) for a, b in combinations(items, 2) if meet(box(a), box(b))]
