// Moves each particle, and gives it its distance from the group's centre.

// Not every clang comes with `hlsl.h`, which would name these.
typedef vector<float, 2> float2;
#define dot __builtin_hlsl_dot
#define sqrt __builtin_elementwise_sqrt
#define GroupMemoryBarrierWithGroupSync __builtin_hlsl_group_memory_barrier_with_group_sync

struct Particle {
  float2 position;
  float2 velocity;
};

cbuffer Frame : register(b0) { float seconds; };
RWStructuredBuffer<Particle> particles : register(u1);
RWBuffer<float> distances : register(u2);
groupshared float2 positions[2];

[numthreads(2, 1, 1)]
void main(unsigned id : SV_DispatchThreadID, unsigned slot : SV_GroupIndex) {
  Particle particle = particles[id];
  particle.position += particle.velocity * seconds;
  particles[id] = particle;
  positions[slot] = particle.position;
  GroupMemoryBarrierWithGroupSync();
  float2 offset = particle.position - (positions[0] + positions[1]) / 2;
  distances[id] = sqrt(dot(offset, offset));
}
