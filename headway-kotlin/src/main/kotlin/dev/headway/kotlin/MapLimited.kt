package dev.headway.kotlin

import dev.headway.Scheduler
import dev.headway.task.QueueFullException
import dev.headway.task.TaskOptions
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.atomic.AtomicReference
import kotlin.time.Duration.Companion.milliseconds
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CompletableJob
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Deferred
import kotlinx.coroutines.Job
import kotlinx.coroutines.cancel
import kotlinx.coroutines.channels.Channel
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.FlowCollector
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.job
import kotlinx.coroutines.launch
import kotlinx.coroutines.sync.Semaphore
import kotlinx.coroutines.yield

/**
 * Runs [block] for each input as [execute] does, many at once, and emits the results.
 *
 * Nothing is read until the flow is collected. It then holds as many inputs and results as the scheduler's limit, plus
 * 1,024. Of the inputs with equal keys and priority, only the first waits in the scheduler's queue, so reading ahead
 * does not use up the others' `maxWait` or total timeout. If the queue is full, the flow waits.
 *
 * A task that fails, or that the scheduler cancels, cancels the rest, and its failure is thrown after the results that
 * were ready to be emitted. A failure of the input or of [options] is thrown after the results of all earlier inputs.
 *
 * @param ordered whether results come in input order, rather than as they end
 * @param options how to schedule each input's task
 */
public fun <I, R> Flow<I>.mapLimited(
    scheduler: Scheduler,
    ordered: Boolean = true,
    options: (I) -> TaskOptions = { TaskOptions.options() },
    block: suspend (I) -> R,
): Flow<R> = flow { LimitedMap(scheduler, ordered, options, block).run(this@mapLimited, this) }

/** One collection of a [mapLimited] flow. */
private class LimitedMap<I, R>(
    private val scheduler: Scheduler,
    private val ordered: Boolean,
    private val optionsOf: (I) -> TaskOptions,
    private val block: suspend (I) -> R,
) {
    private data class Queue(val keys: List<String>, val pool: List<String>, val priority: Int)

    private val room = Semaphore(scheduler.maxConcurrency().coerceAtMost(MOST_RUNNING) + LOOKAHEAD)
    private val results = Channel<Deferred<R>>(Channel.UNLIMITED)
    private val firstFailure = AtomicReference<Throwable>()

    /** Every task is for an earlier input, so its failure comes first, even if it happens later. */
    private var inputFailure: Throwable? = null

    /** For each queue, a job that completes when the last input that was read for it starts. */
    private val lastStarts = ConcurrentHashMap<Queue, Job>()

    suspend fun run(inputs: Flow<I>, collector: FlowCollector<R>) {
        coroutineScope {
            launch { read(inputs) }.invokeOnCompletion { results.close() }
            for (result in results) {
                result.join()
                if (result.isCancelled) break
                collector.emit(result.await())
                room.release()
            }
        }
        (firstFailure.get() ?: inputFailure)?.let { throw it }
    }

    private suspend fun read(inputs: Flow<I>) = coroutineScope {
        try {
            inputs.collect { input ->
                room.acquire()
                launchTask(input, optionsOf(input))
            }
        } catch (failure: Throwable) {
            inputFailure = failure
        }
    }

    private fun CoroutineScope.launchTask(input: I, options: TaskOptions) {
        val queue = Queue(options.keys(), options.anyKey(), options.priority())
        val start = Job()
        val previousStart = lastStarts.put(queue, start)
        start.invokeOnCompletion { lastStarts.remove(queue, start) }

        val result = CompletableDeferred<R>(coroutineContext.job)
        if (ordered) results.trySend(result)
        launch {
            try {
                previousStart?.join()
                result.complete(executeWhenAccepted(input, options, start))
                if (!ordered) results.trySend(result)
            } catch (failure: Throwable) {
                // Also a CancellationException, which would otherwise drop this input in silence.
                firstFailure.compareAndSet(null, failure)
                this@launchTask.cancel()
            }
        }
    }

    private suspend fun executeWhenAccepted(input: I, options: TaskOptions, start: CompletableJob): R {
        while (true) {
            try {
                return scheduler.execute(options) {
                    // Lets the next input join the queue before this one can free its slot.
                    if (start.complete()) yield()
                    block(input)
                }
            } catch (full: QueueFullException) {
                if (start.isCompleted) throw full
                delay(FULL_QUEUE_PAUSE)
            }
        }
    }

    private companion object {
        const val LOOKAHEAD = 1024
        const val MOST_RUNNING = 100_000
        val FULL_QUEUE_PAUSE = 50.milliseconds
    }
}
