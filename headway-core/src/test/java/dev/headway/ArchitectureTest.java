package dev.headway;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaFieldAccess;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.headway.limit.SharedLimit;
import dev.headway.observe.SchedulerListener;
import dev.headway.time.TimeSource;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ArchitectureTest {
    private static final List<String> TOP_TO_BOTTOM = List.of(
            "dev.headway",
            "dev.headway.engine.bulk",
            "dev.headway.engine.bulk.input",
            "dev.headway.engine.bulk.journal",
            "dev.headway.engine.bulk.progress",
            "dev.headway.engine",
            "dev.headway.engine.learning",
            "dev.headway.observe",
            "dev.headway.time");

    /** The types that users and adapters hand to the engine. They may use each other. */
    private static final String[] SHARED = {"dev.headway.task", "dev.headway.limit", "dev.headway.internal"};

    /** They are used under the lock only. */
    private static final String SINGLE_THREADED =
            "dev\\.headway\\.engine\\.(learning\\..*|(\\w*Limiter|Admission|CircuitBreaker|Deadlines|FairQueue|Heap|KeyPool|KeyState|Limits|Partitions|QueuePolicy|RefusalWatch|Route|TaskQueue|Timers|WaitReasons)(\\$.*)?)";

    private static final JavaClasses SOURCE = new ClassFileImporter()
            .importUrl(Scheduler.class.getProtectionDomain().getCodeSource().getLocation());

    @Test
    void importsPointDownAndNeverUp() {
        var rule = layeredArchitecture().consideringOnlyDependenciesInLayers();
        for (String layer : TOP_TO_BOTTOM) {
            rule = rule.layer(layer).definedBy(layer);
        }
        for (int i = 0; i < TOP_TO_BOTTOM.size(); i++) {
            String[] itselfAndAbove = TOP_TO_BOTTOM.subList(0, i + 1).toArray(String[]::new);
            rule = rule.whereLayer(TOP_TO_BOTTOM.get(i)).mayOnlyBeAccessedByLayers(itselfAndAbove);
        }
        rule = rule.layer("shared").definedBy(SHARED).whereLayer("shared").mayNotAccessAnyLayer();
        rule.ensureAllClassesAreContainedInArchitecture().check(SOURCE);
    }

    @Test
    void singleThreadedClassesKnowOfNoLockAndNoThread() {
        noClasses()
                .that()
                .haveNameMatching(SINGLE_THREADED)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.util.concurrent.locks", "java.util.concurrent.atomic")
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(Thread.class, Executor.class, SchedulerListener.class)
                .check(SOURCE);
    }

    @Test
    void singleThreadedClassesCallNoUserCodeAndCompleteNoFuture() {
        noClasses()
                .that()
                .haveNameMatching(SINGLE_THREADED)
                .should()
                .accessTargetWhere(describe(
                        "it may run user code", access -> mayRunUserCode(access.getTargetOwner(), access.getName())))
                .check(SOURCE);
    }

    private static boolean mayRunUserCode(JavaClass owner, String method) {
        if (owner.isAssignableTo(CompletableFuture.class)) {
            return method.matches("complete.*|cancel|obtrude.*|join|get|toString");
        }
        if (owner.isAssignableTo(TimeSource.class)) {
            return !Set.of("nanoTime", "schedule").contains(method);
        }
        return Stream.of(Predicate.class, Callable.class, SharedLimit.class, SharedLimit.Answer.class)
                .anyMatch(owner::isAssignableTo);
    }

    @Test
    void engineHasNoMonitorForAVirtualThreadToBlock() {
        assertThat(SOURCE.stream()
                        .filter(type -> type.getPackageName().startsWith("dev.headway.engine"))
                        .flatMap(type -> type.getCodeUnits().stream())
                        .filter(method -> method.getModifiers().contains(JavaModifier.SYNCHRONIZED))
                        .map(JavaCodeUnit::getFullName))
                .isEmpty();
    }

    @Test
    void noPackageTouchesAnothersFields() {
        assertThat(SOURCE.stream()
                        .flatMap(type -> type.getFieldAccessesFromSelf().stream())
                        .filter(ArchitectureTest::isOfAnotherPackage)
                        .map(JavaFieldAccess::getDescription))
                .isEmpty();
    }

    private static boolean isOfAnotherPackage(JavaFieldAccess access) {
        String origin = access.getOriginOwner().getPackageName();
        return access.getTarget()
                .resolveMember()
                .filter(field -> !field.getModifiers().contains(JavaModifier.STATIC))
                .filter(field -> !field.getOwner().getPackageName().equals(origin))
                .isPresent();
    }
}
