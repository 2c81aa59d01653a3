"""Prints the samples and markers of a Firefox profile on standard input."""
import json
import sys

profile = json.load(sys.stdin)
categories = [category["name"] for category in profile["meta"]["categories"]]
for thread in profile["threads"]:
    strings, stacks, frames, functions = (
        thread[name]
        for name in ("stringArray", "stackTable", "frameTable", "funcTable"))
    for table in filter(lambda member: isinstance(member, dict),
                        thread.values()):
        assert all(len(column) == table["length"] for column in table.values()
                   if isinstance(column, list))

    def text(stack):
        if stack is None:
            return ""
        assert (stacks["prefix"][stack] or -1) < stack
        frame = stacks["frame"][stack]
        function = frames["func"][frame]
        file = functions["fileName"][function]
        return "{} {}({}{}{})".format(
            text(stacks["prefix"][stack]),
            strings[functions["name"][function]],
            categories[frames["category"][frame]],
            "" if file is None else
            f" {strings[file].split('/')[-1]}:{frames['line'][frame]}",
            " inlined" * frames["inlineDepth"][frame])

    print("thread", *(thread[name] for name in
                      ("processName", "pid", "name", "tid", "isMainThread")))
    samples, markers = thread["samples"], thread["markers"]
    for row, stack in enumerate(samples["stack"]):
        print(f"sample at {samples['time'][row]:g}",
              f"weight {samples['weight'][row] if samples['weight'] else 1:g}",
              f"cpu {samples['threadCPUDelta'][row]}:{text(stack)}")
    for row, data in enumerate(markers["data"]):
        print(f"marker {strings[markers['name'][row]]} from",
              f"{markers['startTime'][row]:g} to {markers['endTime'][row]:g}",
              f"'{data['text']}':{text(data['cause']['stack'])}")
