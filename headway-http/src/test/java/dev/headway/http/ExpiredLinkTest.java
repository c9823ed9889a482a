package dev.headway.http;

import static java.net.http.HttpResponse.BodyHandlers.ofString;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ExpiredLinkTest extends HttpFixture {
    @Test
    void aRetryWhoseLinkHasExpiredAsksTheFirstAddressAgain() throws Exception {
        var task = new HttpTasks(scheduler, FOLLOWING).send(get(), ofString(), RETRIED);
        server.next().reply(302, "", "Location: /signed?1");
        server.next().begin(200, 9, "cut").hangUp();
        server.next().reply(403, "expired");
        var again = server.next();
        assertThat(again.head().get(0)).startsWith("GET /item ");
        again.reply(302, "", "Location: /signed?2");
        server.next().reply(200, "done");
        assertThat(await(task).uri()).hasQuery("2");
        assertThat(await(task).previousResponse().orElseThrow().statusCode()).isEqualTo(302);
    }
}
