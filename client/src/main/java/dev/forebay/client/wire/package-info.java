/** The wire protocol that the client and the Flight gateway share. It is not part of the client's API. */
package dev.forebay.client.wire;
