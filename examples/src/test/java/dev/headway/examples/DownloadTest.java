package dev.headway.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headway.examples.mock.FileSite;
import dev.headway.examples.mock.FileSite.FirstAnswer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The demo's own checks can fail. */
class DownloadTest {
    @TempDir
    Path folder;

    private final ByteArrayOutputStream output = new ByteArrayOutputStream();
    private final List<Socket> otherClients = new ArrayList<>();
    private FileSite server;
    private Path file;

    @BeforeEach
    void startServer() throws IOException {
        server = new FileSite();
        file = Files.writeString(folder.resolve("file.txt"), "right");
    }

    @AfterEach
    void stopServer() throws IOException {
        hangUpOtherClients();
        server.close();
    }

    @Test
    void failsWhenAFileArrivesWithOtherBytes() throws IOException {
        Path other = Files.writeString(folder.resolve("other.txt"), "rigid");

        assertThat(downloadFileFrom(server.publish(other, FirstAnswer.SUCCEED))).isFalse();
        assertThat(output.toString(UTF_8))
                .contains("FAILED file.txt: differs from the original at byte 3", "0 of 1 files match");
    }

    @Test
    @Tag("long")
    void failsWhenTheServerSeesMoreThanTheLimit() throws IOException {
        stallOtherClients(Download.LIMIT);

        assertThat(downloadFileFrom(server.publish(file, FirstAnswer.SUCCEED))).isFalse();
        assertThat(output.toString(UTF_8)).contains("HTTP 429", "peak of 9 requests in flight (limit 8, EXCEEDED)");
    }

    @Test
    void stalledRequestStopsCountingWhenItsClientHangsUp() throws IOException {
        stallOtherClients(Download.LIMIT);
        hangUpOtherClients();

        assertThat(downloadFileFrom(server.publish(file, FirstAnswer.SUCCEED))).isTrue();
        assertThat(server.hosts().get(0).limits().get(0).peak()).isEqualTo(Download.LIMIT);
    }

    private boolean downloadFileFrom(URI url) throws IOException {
        return Demo.download(server, Map.of(url, file), new PrintStream(output, true, UTF_8));
    }

    private void stallOtherClients(int count) throws IOException {
        for (int i = 0; i < count; i++) {
            URI url = server.publish(file, FirstAnswer.STALL);
            Socket socket = new Socket(url.getHost(), url.getPort());
            otherClients.add(socket);
            socket.getOutputStream().write(("GET " + url.getPath() + " HTTP/1.1\r\n\r\n").getBytes(UTF_8));
            // Once the headers come, the server has counted the request.
            assertThat(socket.getInputStream().read()).isEqualTo('H');
        }
    }

    private void hangUpOtherClients() throws IOException {
        for (Socket socket : otherClients) {
            socket.close();
        }
    }
}
