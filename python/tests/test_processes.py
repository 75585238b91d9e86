"""Signals, threads and forks. Each program has a process of its own, and a hang fails it."""

import pytest

# None of these would end within hours.
ENDLESS = {
    "advance": "world.advance(10**15)",
    "series": "world.series(10**15, every=10**12)",
    "settle": "world.settle(10**15)",
    "animate": "world.animate(10**15, every=10**12)",
    "step": "tl.step(world.to_numpy()[None].repeat(9, 0), 10**15, rule='B34/S34')",
    "large step": "tl.step(tl.World(size=1500, seed=1).to_numpy(), 10**15, rule='B34/S34')",
    "pattern": "tl.Pattern(world.to_numpy(), 'B34/S34')[10**15]",
    "sweep": "tl.sweep(size=200, rule='B34/S34', generations=10**15)",
    "search": "tl.search(10**15)",
}

EVERYTHING = """
    import multiprocessing, pickle, numpy as np, toruslife as tl

    def everything(world):
        world.advance(50)
        world.save(f"{multiprocessing.current_process().name}.rle.gz")
        gun, soup = tl.Pattern("gosper-gun")[10**9], tl.World(size=700, seed=1).to_numpy()
        return [
            world.hash, world.census(), world.settle(), world.animate(2).gif, gun, gun.rotate(),
            tl.step(np.stack([soup] * 3), 9).sum(), tl.step(np.tile(soup, (2, 2)), 9).sum(),
            tl.identify(["gosper-gun", "pulsar"]), tl.search(50, "k_test"), tl.sweep(size=16),
            tl.sweep(size=1500, seed=1, generations=9), tl.Pattern(tl.Pattern(soup).to_rle()),
        ]
"""


@pytest.mark.parametrize("call", ENDLESS.values(), ids=ENDLESS.keys())
def test_ctrl_c_stops_a_call_while_other_threads_run_and_the_world_continues(call, script):
    printed = script(f"""
        import os, signal, threading, numpy, toruslife as tl
        options = dict(size=200, seed=1, rule="B34/S34")
        world = tl.World(**options)
        # A shell's background job starts with the signal ignored.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        # The timer's thread can send the signal only if the call has released the GIL.
        threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            {call}
        except KeyboardInterrupt:
            world.advance(1)
            straight = tl.World(**options)
            straight.advance(world.generation)
            print(world.hash == straight.hash)
    """)
    assert printed == "True\n"


def test_ctrl_c_during_the_first_import_of_numpy_is_no_panic(script):
    printed = script("""
        import sys, toruslife as tl
        class Interrupter:
            def find_spec(self, name, *_):
                if name == "numpy":
                    raise KeyboardInterrupt
        sys.meta_path.insert(0, Interrupter())
        world, glider = tl.World(size=8), tl.Pattern("glider")
        for call in world.to_numpy, world.picture, glider.to_numpy, glider.cells:
            try:
                call()
            except KeyboardInterrupt:
                print("stopped")
        del sys.meta_path[0]
        print(glider.to_numpy().sum())
    """)
    assert printed == "stopped\n" * 4 + "5\n"


def test_a_signal_handler_may_use_the_package_but_not_the_busy_world(script):
    printed = script("""
        import signal, toruslife as tl
        world = tl.World(size=200, seed=1, rule="B34/S34")
        def handler(*_):
            print(tl.Pattern("acorn")[5206].population)
            world.save("world.ckpt")
        signal.signal(signal.SIGALRM, handler)
        signal.setitimer(signal.ITIMER_REAL, 0.3)
        try:
            world.advance(10**15)
        except RuntimeError as error:
            print(error, world.generation > 0)
    """)
    assert printed.startswith("633\na signal handler cannot use") and printed.endswith("True\n")


def test_threads_take_turns_on_a_world_and_pass_endless_calls(script):
    printed = script("""
        import threading, toruslife as tl
        from concurrent.futures import ThreadPoolExecutor
        tl.set_threads(1)
        endless = tl.World(size=200, seed=1, rule="B34/S34")
        threading.Thread(target=endless.advance, args=[10**15], daemon=True).start()
        world = tl.World("acorn")
        list(ThreadPoolExecutor(4).map(world.advance, [137] * 38))
        print(world.generation, world.population)
    """)
    assert printed == "5206 633\n"


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_workers_do_all_that_their_parent_has_done(method, script):
    printed = script(f"""{EVERYTHING}
    inherited = tl.World(size=48, seed=1)

    def with_the_inherited_world():
        return everything(inherited)

    if __name__ == "__main__":
        sent = inherited.copy()
        expected = everything(sent.copy())
        with multiprocessing.get_context("{method}").Pool(2) as pool:
            print(pool.apply(everything, [sent]) == pool.apply(with_the_inherited_world) == expected)
    """)
    assert printed == "True\n"


def test_a_forked_worker_is_told_that_it_cannot_have_its_parents_gpu(script):
    printed = script("""
        import multiprocessing, toruslife as tl
        worlds = [tl.World(size=64, seed=1, engine="gpu")]
        worlds[0].advance(1)
        def child():
            for call in worlds[0].advance, lambda: tl.step([[1]], engine="gpu"):
                try:
                    call()
                except RuntimeError as error:
                    print("spawn" in str(error))
            worlds.clear()
            print(tl.Pattern("acorn")[5206].population)
        worker = multiprocessing.get_context("fork").Process(target=child)
        worker.start()
        worker.join()
        worlds[0].advance(1)
        print(worker.exitcode)
    """)
    assert printed.split() == ["True", "True", "633", "0"]


def test_a_worker_that_was_forked_during_a_call_is_told_so(script):
    printed = script("""
        import multiprocessing, signal, toruslife as tl
        def child():
            try:
                tl.Pattern("glider")
            except RuntimeError as error:
                print(error)
        def fork_and_stop(*_):
            worker = multiprocessing.get_context("fork").Process(target=child)
            worker.start()
            worker.join()
            raise SystemExit(worker.exitcode)
        signal.signal(signal.SIGALRM, fork_and_stop)
        signal.setitimer(signal.ITIMER_REAL, 0.5)
        tl.search(10**15)
    """)
    assert "forked while toruslife was working" in printed


def test_a_pool_that_replaces_its_workers_passes_patterns_and_worlds(script):
    printed = script("""
        import multiprocessing, toruslife as tl
        def later(pattern):
            return tl.World(pattern[4])
        patterns = [tl.Pattern(tl.World(size=64, seed=seed).to_numpy()) for seed in range(100)]
        with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
            worlds = pool.map(later, patterns, chunksize=3)
        print([world.to_pattern() for world in worlds] == [pattern[4] for pattern in patterns])
    """)
    assert printed == "True\n"


def test_a_pool_raises_the_error_of_a_task_that_its_workers_cannot_open(script):
    printed = script("""
        import multiprocessing, toruslife as tl
        world = tl.World(size=64, seed=1, engine="gpu")
        with multiprocessing.get_context("fork").Pool(1) as pool:
            try:
                pool.map(tl.World.advance, [world])
            except RuntimeError as error:
                print(error)
    """)
    assert "spawn" in printed


def test_the_command_starts_without_numpy(script):
    assert script("import sys, toruslife.__main__; print('numpy' in sys.modules)") == "False\n"
