<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.forebay</groupId>
    <artifactId>forebay</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>forebay-node</artifactId>
  <description>Wires the roles into one running node.</description>

  <properties>
    <forkCount>2</forkCount>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-model</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-disk</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-log</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-lake</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-master</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-worker</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-table-server</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-sql</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-sources</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-cluster</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-disk</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.forebay</groupId>
      <artifactId>forebay-lake</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <!-- Two JVMs take classes from one queue, which this order ends with short ones. -->
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <runOrder>alphabetical</runOrder>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
