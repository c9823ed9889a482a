package dev.headway.kotlin

import dev.headway.Scheduler
import dev.headway.task.QueueFullException
import dev.headway.task.Retry
import dev.headway.task.TaskOptions.options
import java.io.IOException
import kotlinx.coroutines.*
import kotlinx.coroutines.flow.*
import kotlinx.coroutines.test.*
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test

class MapLimitedTest {
    private val lengths = flowOf(1000L, 500, 300, 400)
    private var read = 0
    private val endless = flow { while (true) emit(read++) }

    private suspend fun takes(millis: Long) = millis.also { delay(it) }

    @Test
    fun `results come in input order, each time the flow is collected`() = runTest {
        val results = lengths.mapLimited(Scheduler(2)) { takes(it) }
        repeat(2) { assertThat(results.toList()).containsExactly(1000, 500, 300, 400) }
        assertThat(currentTime).isEqualTo(2400)
    }

    @Test
    fun `unordered results come as they end`() = runTest {
        val results = lengths.mapLimited(Scheduler(2), ordered = false) { takes(it) }
        assertThat(results.toList()).containsExactly(500, 300, 1000, 400)
    }

    @Test
    fun `inputs and results may be null, and there may be none`() = runTest {
        assertThat(flowOf(null, 1).mapLimited(Scheduler(2)) { it }.toList()).containsExactly(null, 1)
        assertThat(emptyFlow<Int>().mapLimited(Scheduler(2)) { it }.toList()).isEmpty()
    }

    @Test
    fun `a slow collector or a slow first input bounds the reading`() = runTest {
        val scheduler = scheduler(2)
        for (ordered in listOf(true, false)) {
            read = 0
            val results = endless.mapLimited(scheduler, ordered) { if (it == 0) delay(1000) }
            assertThat(read).isZero()
            results.onEach { delay(1000) }.first()
            assertThat(read).isEqualTo(2 + 1024 + 1)
        }
    }

    @Test
    fun `leaving early cancels what runs and starts nothing more`() = runTest {
        val scheduler = scheduler(2)
        val started = mutableListOf<Int>()
        val results =
            endless.mapLimited(scheduler) {
                started += it
                if (it == 0) delay(10) else hangThenCleanUpFor(100)
            }
        results.onEach { delay(10) }.first()
        assertThat(started).containsExactly(0, 1, 2)
        assertThat(currentTime).isEqualTo(120)
        assertThat(scheduler.whenIdle()).isDone()
    }

    @Test
    fun `a failed task cancels the rest and is thrown as itself`() = runTest {
        for (failure in listOf(IOException(), CancellationException(), Error())) {
            read = 0
            val scheduler = scheduler(3)
            val seen = mutableListOf<Int>()
            val results =
                endless.mapLimited(scheduler) {
                    if (it == 2) delay(10).also { throw failure }
                    if (it == 0) it else awaitCancellation()
                }
            assertThat(failureOf { results.toList(seen) }).isSameAs(failure)
            assertThat(seen).containsExactly(0)
            assertThat(scheduler.whenIdle()).isDone()
        }
    }

    @Test
    fun `a failure of the input comes after the results of what was read`() = runTest {
        val failure = IOException()
        val seen = mutableListOf<Long>()
        val results = lengths.onCompletion { throw failure }.mapLimited(scheduler(2)) { takes(it) }
        assertThat(failureOf { results.toList(seen) }).isSameAs(failure)
        assertThat(seen).containsExactly(1000, 500, 300, 400)
    }

    @Test
    fun `a failure of the input does not hide that of an earlier input's task`() = runTest {
        val failure = IllegalStateException()
        val inputs = lengths.onCompletion { throw IOException() }
        val results = inputs.mapLimited(scheduler(2)) { if (takes(it) == 500L) throw failure }
        assertThat(failureOf { results.collect() }).isSameAs(failure)
    }

    @Test
    fun `each input has its own options`() = runTest {
        val retried = options().withRetry(Retry.fixed(1, millis(100)))
        val results =
            flowOf("a", "b").mapLimited(scheduler(2), options = { retried.withAnyKey(it) }) {
                if (attempt().attempt() == 1) throw IOException()
                attempt().chosenKey().get()
            }
        assertThat(results.toList()).containsExactly("a", "b")
    }

    @Test
    fun `a busy key does not hold up another`() = runTest {
        val inputs = (List(100) { "busy" } + "other").asFlow()
        val results =
            inputs.mapLimited(scheduler(9) { maxConcurrencyPerKey(1) }, false, { options().withKey(it) }) {
                delay(1000)
                it
            }
        results.first { it == "other" }
        assertThat(currentTime).isEqualTo(1000)
    }

    @Test
    fun `higher priorities start first`() = runTest {
        val scheduler = scheduler(1)
        launch { scheduler.execute { delay(10) } }
        runCurrent()
        val results = (1..6).asFlow().mapLimited(scheduler, false, { options().withPriority(it % 2) }) { it }
        assertThat(results.toList()).containsExactly(1, 3, 5, 2, 4, 6)
    }

    @Test
    fun `reading ahead does not use up a task's time`() = runTest {
        val scheduler = scheduler(2) { defaults(options().withTotalTimeout(millis(3000))) }
        assertThat((1..100).asFlow().mapLimited(scheduler) { delay(1000) }.count()).isEqualTo(100)
        assertThat(currentTime).isEqualTo(50_000)
    }

    @Test
    fun `a full queue is waited for`() = runTest {
        val results = lengths.mapLimited(scheduler(1) { maxWaiting(0) }) { takes(it) }
        assertThat(results.toList()).containsExactly(1000, 500, 300, 400)
    }

    @Test
    fun `the block's own refusal is a failure`() = runTest {
        val full = scheduler(1) { maxWaiting(0) }.apply { pause() }
        val results = lengths.mapLimited(scheduler(1)) { full.execute {} }
        assertThat(failureOf { results.collect() }).isInstanceOf(QueueFullException::class.java)
    }

    @Test
    fun `no result is lost on real threads or without a dispatcher`() {
        val inputs = (1..5000).toList()
        for (dispatcher in listOf(Dispatchers.Default, Dispatchers.Unconfined)) {
            runBlocking(dispatcher) {
                assertThat(inputs.asFlow().mapLimited(Scheduler(8)) { it }.toList()).isEqualTo(inputs)
                assertThat(inputs.asFlow().mapLimited(Scheduler(8), false) { it }.toList().sorted()).isEqualTo(inputs)
            }
        }
    }
}
